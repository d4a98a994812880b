#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "io/os/clock.h"
#include "model/power.h"
#include "platform/platform.h"
#include "power/drivers.h"
#include "power/memory.h"
#include "state/journal.h"

namespace evenkeel::power {

/// A platform, and the means to stop and wake its nodes. It adds to each observation what the drivers
/// and our notes know, and carries out the steps that concern power.
class Powered final : public platform::Platform {
 public:
  struct Setup {
    std::vector<PowerPool> pools;
    Gear gear;
    /// The node that hosts evenkeel.
    std::string own_node;
    /// For the energy log. Empty keeps it in memory.
    std::string state_folder;
    std::shared_ptr<io::Clock> clock;
  };

  Powered(std::unique_ptr<platform::Platform> inner, Setup setup)
      : inner_(std::move(inner)), setup_(std::move(setup)) {}

  [[nodiscard]] Cluster observe() override { return annotated(inner_->observe()); }
  [[nodiscard]] bool leaves_details_out() const override { return inner_->leaves_details_out(); }
  [[nodiscard]] std::optional<Cluster> fetch_details(const std::vector<Step>& steps) override;
  [[nodiscard]] std::string identity() override { return inner_->identity(); }
  [[nodiscard]] History history(bool with_moves) override { return inner_->history(with_moves); }
  [[nodiscard]] state::StateStore& state_store() override { return inner_->state_store(); }
  [[nodiscard]] std::string maintenance_blocker(const std::string& leaving) override {
    return inner_->maintenance_blocker(leaving);
  }
  [[nodiscard]] std::optional<std::int64_t> booted_at(const std::string& node) override {
    return inner_->booted_at(node);
  }
  [[nodiscard]] std::string boot_id(const std::string& node) override { return inner_->boot_id(node); }
  [[nodiscard]] std::string objection_to_stopping(const std::string& node) override;
  [[nodiscard]] platform::Scheduler* scheduler() override { return inner_->scheduler(); }
  [[nodiscard]] Driver power_driver(const std::string& node) override { return inner_->power_driver(node); }
  [[nodiscard]] std::string obstacle_to_rebooting() override { return inner_->obstacle_to_rebooting(); }
  [[nodiscard]] std::vector<Diagnosis> diagnose() override;
  [[nodiscard]] platform::Pace usual_pace() const override { return inner_->usual_pace(); }
  std::string prepare(const Cluster& cluster, const Plan& plan) override {
    return inner_->prepare(cluster, plan);
  }
  [[nodiscard]] std::string dry_run(const Step& step) override;
  [[nodiscard]] std::unique_ptr<platform::Actuator> acquire() override;

  /// Asks the drivers of all these nodes at once. One that cannot tell has an answer with nothing in it.
  [[nodiscard]] std::map<std::string, Answer> statuses(const std::vector<std::string>& nodes);

 private:
  class Acting;
  class Annotation;

  /// A node that has been seen in a pool.
  struct Known {
    const PowerPool* pool = nullptr;
    const PoolDrivers* gear = nullptr;
    Driver driver;
  };

  [[nodiscard]] Cluster annotated(Cluster cluster);
  /// Null for a node in no pool.
  [[nodiscard]] const Known* know(const Node& node);
  [[nodiscard]] const Known* known(const std::string& node);
  [[nodiscard]] std::int64_t now() const;
  void log(const std::string& node, Power power, std::optional<double> measured_watts = {});

  std::unique_ptr<platform::Platform> inner_;
  Setup setup_;
  std::map<std::string, Known> known_;
  std::string cluster_name_;
  bool keeps_quorum_ = false;
  /// Set while we have the turn, and so may write.
  std::optional<state::Journal> journal_;
};

/// Why a driver cannot be trusted to be this node's, or empty.
[[nodiscard]] std::string mistaken_identity(const std::string& node, const Machine& machine,
                                            const Answer& status);

}  // namespace evenkeel::power
