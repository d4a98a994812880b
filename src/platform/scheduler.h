#pragma once

#include <string>
#include <vector>

#include "model/cluster.h"

/// The capability of placing new work that has asked for evenkeel as its scheduler.
namespace evenkeel::platform {

/// Waiting work that has asked to be placed by evenkeel.
struct Queue {
  struct Entry {
    std::string workload;
    /// The resource that matters most to the workload. Empty if it does not say.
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

  /// Whether anything is new, or due for another try. It is cheap enough to be asked several times a second.
  [[nodiscard]] virtual bool has_news() = 0;
  /// Reads the waiting work, and the cluster that it is to be placed in.
  [[nodiscard]] virtual Queue queue() = 0;
  /// Assigns the workload to the node. Returns false if the workload has gone meanwhile.
  virtual bool bind(const std::string& workload, const std::string& node) = 0;
  /// Records on the workload why no node takes it. Returns false if it says so already.
  virtual bool mark_unschedulable(const std::string& workload, const std::string& why) = 0;
};

}  // namespace evenkeel::platform
