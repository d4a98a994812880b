#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "platforms/kubernetes/act/pods.h"
#include "platforms/kubernetes/settings.h"

namespace evenkeel::kubernetes {

/// Makes an evicted pod's replacement land on a chosen node. This base makes no attempt to.
/// After an Outage, any call may be made again.
class Steering {
 public:
  Steering() = default;
  Steering(const Steering&) = delete;
  Steering& operator=(const Steering&) = delete;
  virtual ~Steering() = default;

  /// Gets ready for the replacement of `old`. False if it must be asked again later.
  [[nodiscard]] virtual bool arm(const Pod& /*old*/, const std::string& /*target*/, double /*now*/) {
    return true;
  }
  /// Whether it has done all that it can for this replacement, and may be disarmed.
  [[nodiscard]] virtual bool guide(const Pod& /*replacement*/, const std::string& /*target*/) { return true; }
  virtual void disarm(const Pod& /*old*/) {}
  /// Comes before each round of polls.
  virtual void tick() {}
  /// No move is under way.
  virtual void rest() {}
};

/// Admission and the scheduler learn of a change through their caches, which trail by less than this.
inline constexpr double kCacheLagSeconds = 0.2;

[[nodiscard]] std::unique_ptr<Steering> gate_steering(Client& client);
/// By `taint` or by `cordon`.
[[nodiscard]] std::unique_ptr<Steering> node_steering(Client& client, Steer method);

// Each removes what its method may have left, whoever ran it, and adds what it did to `removed`.
void disarm_gates(Client& client, std::vector<std::string>& removed);
void lift_gates(Client& client, std::vector<std::string>& removed);
void unmark_nodes(Client& client, std::vector<std::string>& removed);

[[nodiscard]] bool gate_is_installed(Client& client);
/// Why `auto` does not taint this cluster's nodes, or empty.
[[nodiscard]] std::string obstacle_to_taints(const Cluster& cluster);
/// Never kAuto. Throws InputError, with the way to install the gate, if nothing will do.
[[nodiscard]] Steer choose_steering(Client& client, const Cluster& cluster, Steer asked);

}  // namespace evenkeel::kubernetes
