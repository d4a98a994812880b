#pragma once

#include <string>
#include <vector>

#include "model/cluster.h"

namespace evenkeel::platform {

/// Waiting work that has asked to be placed by evenkeel.
struct Queue {
  struct Entry {
    std::string workload;
    /// The one that matters most to it. Empty if it does not say.
    std::string resource;
  };

  /// Every node that may take work has a reading, in which earlier placements are booked.
  Cluster cluster;
  std::vector<Entry> entries;
};

/// The part of a platform that lets evenkeel place new work. Any call may throw InputError.
class Scheduler {
 public:
  Scheduler() = default;
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  virtual ~Scheduler() = default;

  /// Whether anything is new, or due for another try. Cheap enough to be asked several times a second.
  [[nodiscard]] virtual bool has_news() = 0;
  [[nodiscard]] virtual Queue queue() = 0;
  /// False if it has gone meanwhile.
  virtual bool bind(const std::string& workload, const std::string& node) = 0;
  /// Whether it had not been told so already.
  virtual bool mark_unschedulable(const std::string& workload, const std::string& why) = 0;
};

}  // namespace evenkeel::platform
