#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platforms/proxmox/api.h"

namespace evenkeel::proxmox {

struct Task {
  std::string upid;
  bool running = true;
  /// Once it has stopped.
  std::string exit_status;

  [[nodiscard]] bool succeeded() const { return exit_status == "OK" || exit_status.starts_with("WARNINGS"); }
  /// It only queues a request, which HA later carries out in another task.
  [[nodiscard]] bool asks_ha() const { return upid.find(":hamigrate:") != std::string::npos; }
};

// Each gives nothing if the node cannot answer.
[[nodiscard]] std::optional<Task> read_task(Api& api, const std::string& upid);
/// The guest's migration tasks on this node, the newest first.
[[nodiscard]] std::optional<std::vector<Task>> migrations_of(Api& api, const std::string& node,
                                                             const std::string& guest, std::int64_t since);

/// Follows a task's log.
class TaskLog {
 public:
  /// The latest line that says something, without its time stamp.
  [[nodiscard]] const std::string& latest(Api& api, const std::string& upid);
  /// The first line that reports an error, or empty.
  [[nodiscard]] const std::string& first_error() const { return error_; }

 private:
  std::string upid_;
  std::int64_t lines_ = 0;
  std::string latest_;
  std::string error_;
};

}  // namespace evenkeel::proxmox
