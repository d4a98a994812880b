#pragma once

#include <functional>
#include <optional>

#include "model/new_workload.h"
#include "platform/platform.h"
#include "platforms/kubernetes/act/move.h"
#include "platforms/kubernetes/api/config_map_store.h"
#include "platforms/kubernetes/api/watch_cache.h"
#include "platforms/kubernetes/measuring.h"
#include "platforms/kubernetes/settings.h"

/// A live Kubernetes cluster. Closures are marks on its nodes, the lock is a Lease, and notes are in a
/// ConfigMap, so every copy of evenkeel sees the same state.
namespace evenkeel::kubernetes {

class Kubernetes final : public platform::Platform, public platform::Mover, public platform::NodeLifecycle {
 public:
  struct Setup {
    Access access;
    double request_timeout = 60;
    Settings settings;
    bool surge = false;
    Measuring measuring;
    platform::Host host;
    std::optional<NewWorkload> new_workload;
    /// Takes a Prometheus' address and a query, and gives a figure for each node.
    std::function<std::map<std::string, double>(const std::string&, const std::string&)> ask;
    /// The cluster is observed often enough to be worth watching.
    bool watches = false;
    Manifests manifests;
  };

  explicit Kubernetes(Setup setup)
      : setup_(std::move(setup)),
        client_(setup_.access, setup_.request_timeout, setup_.host),
        state_store_(client_, setup_.settings.name_space) {}

  [[nodiscard]] Cluster observe() override;
  [[nodiscard]] std::string identity() override;
  [[nodiscard]] History history() override;
  [[nodiscard]] state::StateStore& state_store() override { return state_store_; }
  [[nodiscard]] std::string boot_id(const std::string& node) override;
  [[nodiscard]] std::string objection_to_stopping(const std::string& node) override;
  [[nodiscard]] platform::Mover* mover() override { return this; }
  [[nodiscard]] platform::NodeLifecycle* lifecycle() override { return this; }
  [[nodiscard]] platform::Scheduler* scheduler() override;
  [[nodiscard]] std::vector<Diagnosis> diagnose() override;
  [[nodiscard]] platform::Pace usual_pace() const override { return {.settle = setup_.measuring.lag}; }
  std::string prepare(const Cluster& cluster, const Plan& plan) override;
  [[nodiscard]] std::string dry_run(const Step& step) override;
  [[nodiscard]] std::unique_ptr<platform::Actuator> acquire() override;

 private:
  class Acting;
  class Scheduling;
  /// The state store's topic for when each pod arrived.
  static constexpr std::string_view kMoved = "moved";

  void with_records(const std::function<void(Records&)>& reader);
  /// `inspect`, if set, sees the records from which the cluster is lowered.
  [[nodiscard]] Cluster unmeasured(const std::function<void(const Records&)>& inspect = {});

  Setup setup_;
  Client client_;
  ConfigMapStore state_store_;
  std::unique_ptr<WatchCache> watch_cache_;
  Traffic traffic_;
  std::unique_ptr<platform::Scheduler> scheduler_;
  /// This is kAuto while the choice is put off.
  Steer steer_ = Steer::kNone;
  bool may_fall_back_ = false;
};

}  // namespace evenkeel::kubernetes
