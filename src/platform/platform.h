#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/outcome.h"
#include "platform/capabilities.h"
#include "platform/environment.h"
#include "platform/operation.h"
#include "platform/scheduler.h"
#include "state/state_store.h"

/// A live cluster. Every platform implements six methods, and offers the capabilities that it has. Any call
/// may throw InputError, which is an Outage if the platform is only out of reach for the moment.
namespace evenkeel::platform {

class Platform {
 public:
  Platform() = default;
  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;
  virtual ~Platform() = default;

  /// Reads all nodes and workloads. Throws if any listing fails: a partial result would look like idle nodes,
  /// which a pool might then switch off.
  [[nodiscard]] virtual Cluster observe() = 0;
  /// Returns Cluster::identity without the cost of a whole observation.
  [[nodiscard]] virtual std::string identity() = 0;
  /// Returns the store that every evenkeel on this cluster shares. It lives as long as the platform.
  [[nodiscard]] virtual state::StateStore& state_store() = 0;
  /// Checks access and rights for `doctor`. A failure is reported as a diagnosis rather than thrown.
  [[nodiscard]] virtual std::vector<Diagnosis> diagnose() = 0;
  /// Asks whether the platform would take the step now, and changes nothing. Returns its objection, or an
  /// empty text.
  [[nodiscard]] virtual std::string dry_run(const Step& step) = 0;
  /// Takes the lock that lets only one run act on the cluster. Throws Busy if another run holds it.
  [[nodiscard]] virtual std::unique_ptr<Actuator> acquire() = 0;

  /// Each of these returns null if the platform lacks the capability. Otherwise it lives as long as the
  /// platform.
  [[nodiscard]] virtual Mover* mover() { return nullptr; }
  [[nodiscard]] virtual LazyDetails* details() { return nullptr; }
  [[nodiscard]] virtual NodeLifecycle* lifecycle() { return nullptr; }
  [[nodiscard]] virtual Scheduler* scheduler() { return nullptr; }
};

/// Each of these calls the capability's method, and does nothing on a platform that lacks the capability.
[[nodiscard]] History history_of(Platform& platform);
std::string prepare_moves(Platform& platform, const Cluster& cluster, const Plan& plan);
[[nodiscard]] std::optional<Cluster> with_details(Platform& platform, const std::vector<Step>& steps);

}  // namespace evenkeel::platform
