#pragma once

#include <functional>

#include "model/cluster.h"
#include "model/plan.h"
#include "platform/platform.h"

/// A cluster in memory, for the demo, the replays and tests.
namespace evenkeel::simulated {

/// A small shop whose cluster has just grown: full old nodes, idle new ones, and one broken rule.
[[nodiscard]] Cluster demo_cluster();

/// Carries out a legal plan at once.
void enact(const Plan& plan, Cluster& cluster);

/// A cluster in memory, on which a move takes a fixed time.
class Simulation : public platform::Platform, public platform::Mover, public platform::NodeLifecycle {
 public:
  static constexpr double kMoveSeconds = 4;

  explicit Simulation(Cluster start) : cluster(std::move(start)) {}

  [[nodiscard]] Cluster observe() override { return cluster; }
  [[nodiscard]] std::string identity() override { return cluster.identity; }
  [[nodiscard]] History history() override { return past; }
  [[nodiscard]] state::StateStore& state_store() override { return *notes; }
  [[nodiscard]] std::string boot_id(const std::string& node) override;
  [[nodiscard]] std::shared_ptr<const platform::PowerDriver> power_driver(const std::string& node) override;
  [[nodiscard]] std::vector<Diagnosis> diagnose() override;
  [[nodiscard]] std::string objection_to_stopping(const std::string& node) override {
    return platform::objection_to_stopping(observe(), node);
  }
  [[nodiscard]] platform::Mover* mover() override { return this; }
  [[nodiscard]] platform::NodeLifecycle* lifecycle() override { return this; }
  [[nodiscard]] std::string dry_run(const Step& /*step*/) override { return {}; }
  [[nodiscard]] std::unique_ptr<platform::Actuator> acquire() override;

  Cluster cluster;
  History past;
  std::unique_ptr<state::StateStore> notes = std::make_unique<state::MemoryStore>();
  /// Decides how a move ends when its time is up, and may redirect it. Unset, all go as planned.
  std::function<platform::Progress(Step&)> fate;
};

}  // namespace evenkeel::simulated
