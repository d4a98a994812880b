#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/cluster.h"
#include "model/history.h"
#include "platform/power_driver.h"

/// What only some platforms can do. A platform implements those that it has, and returns them from Platform's
/// accessors. Any call may throw InputError.
namespace evenkeel::platform {

/// How fast a run goes. Times are in seconds.
struct Pace {
  /// The wait after a wave, until measured usage has caught up.
  double settle = 0;
  double step_timeout = 600;
  /// The most moves at once, and how many of those may arrive at one node.
  std::int64_t parallel = 20;
  std::int64_t parallel_per_node = 10'000;
};

/// Running work can move between nodes.
class Mover {
 public:
  Mover() = default;
  Mover(const Mover&) = delete;
  Mover& operator=(const Mover&) = delete;
  virtual ~Mover() = default;

  /// Reads when each workload last moved, for cooldowns.
  [[nodiscard]] virtual History history() = 0;
  /// The pace that suits the platform, which flags may override.
  [[nodiscard]] virtual Pace usual_pace() const { return {}; }
  /// Returns the name of the stopped workload that Request::new_workload stands for, which observations then
  /// show as if it ran where it is. Throws if there is none, or with `to_start` if it may not be started.
  [[nodiscard]] virtual std::string stopped_workload(bool /*to_start*/) {
    throw InputError("place: this platform has no stopped guests. Give --cpus and --memory instead.");
  }
  /// Chooses how the plan's moves will be made, and returns a sentence on that if there was a choice. It
  /// changes nothing in the cluster. Throws if the moves cannot be made now.
  virtual std::string prepare(const Cluster& /*cluster*/, const Plan& /*plan*/) { return {}; }
};

/// Observations leave out details that would take a request for each workload.
class LazyDetails {
 public:
  LazyDetails() = default;
  LazyDetails(const LazyDetails&) = delete;
  LazyDetails& operator=(const LazyDetails&) = delete;
  virtual ~LazyDetails() = default;

  /// Fetches the details of these steps' workloads. Returns the last observation with them added, or nothing
  /// if they were all known.
  [[nodiscard]] virtual std::optional<Cluster> fetch_details(const std::vector<Step>& steps) = 0;
};

/// The platform's own way to keep the work that it manages off a node. A node leaves the mode when evenkeel
/// opens it. The methods go by the last observation.
class MaintenanceMode {
 public:
  MaintenanceMode() = default;
  MaintenanceMode(const MaintenanceMode&) = delete;
  MaintenanceMode& operator=(const MaintenanceMode&) = delete;
  virtual ~MaintenanceMode() = default;

  /// Whether the platform may yet put work on this node, which the mode would prevent.
  [[nodiscard]] virtual bool is_exposed(const std::string& node) = 0;
  /// Whether evenkeel has the means to turn the mode on.
  [[nodiscard]] virtual bool is_available() = 0;
  /// Whether the platform would move this workload off a node that enters the mode.
  [[nodiscard]] virtual bool evacuates(const std::string& workload) = 0;
  /// Sentences on what the platform may undo while the node is not in the mode, and how to prevent that.
  [[nodiscard]] virtual std::string warning(const std::string& node) = 0;
  /// Turns the mode on, and waits up to `timeout` seconds for the platform to move its work off. The caller
  /// holds the lock, and has closed the node for maintenance.
  virtual void enter(const std::string& node, double timeout) = 0;
};

/// Nodes can be stopped, woken and patched.
class NodeLifecycle {
 public:
  NodeLifecycle() = default;
  NodeLifecycle(const NodeLifecycle&) = delete;
  NodeLifecycle& operator=(const NodeLifecycle&) = delete;
  virtual ~NodeLifecycle() = default;

  /// Returns an empty text while the node is down, and otherwise one that changes when it boots again.
  [[nodiscard]] virtual std::string boot_id(const std::string& node) = 0;
  /// Takes a last look before a shutdown. Returns an empty text only if evenkeel has closed the node and it
  /// has no work, and otherwise the reason to leave it on.
  [[nodiscard]] virtual std::string objection_to_stopping(const std::string& node) = 0;
  /// Returns the platform's own way to switch the node, or null if it has none.
  [[nodiscard]] virtual std::shared_ptr<const PowerDriver> power_driver(const std::string& /*node*/) {
    return nullptr;
  }
  /// Returns why this account cannot reboot nodes, with the remedy, or an empty text if it can.
  [[nodiscard]] virtual std::string obstacle_to_rebooting() { return {}; }
  /// Returns why this is no time for maintenance, or for the node to go down if one is named. An empty text
  /// means that nothing speaks against it.
  [[nodiscard]] virtual std::string maintenance_blocker(const std::string& /*leaving*/) { return {}; }
  /// Null unless the platform places work by itself and takes no notice of evenkeel's closures.
  [[nodiscard]] virtual MaintenanceMode* maintenance_mode() { return nullptr; }
  /// Returns when the node booted, in Unix seconds, or nothing if it does not answer.
  [[nodiscard]] virtual std::optional<std::int64_t> booted_at(const std::string& /*node*/) {
    return std::nullopt;
  }
};

/// NodeLifecycle::objection_to_stopping() as far as a fresh observation can tell.
[[nodiscard]] std::string objection_to_stopping(const Cluster& cluster, const std::string& node);

}  // namespace evenkeel::platform
