#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "platforms/kubernetes/act/pods.h"
#include "platforms/kubernetes/settings.h"

/// The scheduler, not evenkeel, places an evicted pod's replacement. Steering makes it choose the planned
/// node: with a scheduling gate and a nomination, or by marking the other nodes.
namespace evenkeel::kubernetes {

/// One method of steering. This base class is the method `none`. After an Outage, any call may be made again.
class Steering {
 public:
  Steering() = default;
  Steering(const Steering&) = delete;
  Steering& operator=(const Steering&) = delete;
  virtual ~Steering() = default;

  /// Gets ready for the replacement of `old`. Returns true once `old` may leave, and false if it must be
  /// asked again later.
  [[nodiscard]] virtual bool arm(const Pod& /*old*/, const std::string& /*target*/, double /*now*/) {
    return true;
  }
  /// Directs the replacement to the target. Returns true once it has done all that it can, and may be
  /// disarmed.
  [[nodiscard]] virtual bool guide(const Pod& /*replacement*/, const std::string& /*target*/) { return true; }
  /// Undoes arm() for this pod, however its move ended. It does nothing if the pod was not armed for.
  virtual void disarm(const Pod& /*old*/) {}
  /// Is called before each round of polls, and may remove marks that no move has used for a while.
  virtual void tick() {}
  /// Removes all remaining marks. It is called when no move is under way.
  virtual void rest() {}
};

/// Admission and the scheduler learn of a change through their caches, which trail by less than this.
inline constexpr double kCacheLagSeconds = 0.2;

[[nodiscard]] std::unique_ptr<Steering> gate_steering(Client& client);
/// Steers by marking every other node. `method` is `taint` or `cordon`.
[[nodiscard]] std::unique_ptr<Steering> node_steering(Client& client, Steer method);

// Each removes what its method may have left, whoever ran it, and adds what it did to `removed`.
void disarm_gates(Client& client, std::vector<std::string>& removed);
void lift_gates(Client& client, std::vector<std::string>& removed);
void unmark_nodes(Client& client, std::vector<std::string>& removed);

[[nodiscard]] bool gate_is_installed(Client& client);
/// Why `auto` does not taint this cluster's nodes, or empty.
[[nodiscard]] std::string obstacle_to_taints(const Cluster& cluster);
/// Returns the method to use, which is never kAuto. Throws InputError, with the way to install the gate, if
/// nothing will do.
[[nodiscard]] Steer choose_steering(Client& client, const Cluster& cluster, Steer asked);

}  // namespace evenkeel::kubernetes
