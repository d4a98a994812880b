#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platforms/proxmox/api.h"

/// Follows Proxmox VE's background tasks. A migration is such a task, and its status and log are the only way
/// to learn how it went.
namespace evenkeel::proxmox {

struct Task {
  std::string upid;
  bool running = true;
  /// This is set once the task has stopped.
  std::string exit_status;

  [[nodiscard]] bool succeeded() const { return exit_status == "OK" || exit_status.starts_with("WARNINGS"); }
  /// Returns whether the task only queues a request, which HA later carries out in another task.
  [[nodiscard]] bool asks_ha() const { return upid.find(":hamigrate:") != std::string::npos; }
};

/// Returns a task's status, or nothing if its node cannot answer or has deleted its log.
[[nodiscard]] std::optional<Task> read_task(Api& api, const std::string& upid);
/// Returns the guest's migration tasks on this node from `since` on, the newest first, or nothing if the node
/// cannot answer.
[[nodiscard]] std::optional<std::vector<Task>> migrations_of(Api& api, const std::string& node,
                                                             const std::string& guest, std::int64_t since);

/// Follows a task's log.
class TaskLog {
 public:
  /// Reads the log's new lines, and returns the last one that is not empty, without its time stamp.
  [[nodiscard]] const std::string& latest(Api& api, const std::string& upid);
  /// Returns the first line read so far that reports an error, or an empty text.
  [[nodiscard]] const std::string& first_error() const { return error_; }

 private:
  std::string upid_;
  std::int64_t lines_ = 0;
  std::string latest_;
  std::string error_;
};

}  // namespace evenkeel::proxmox
