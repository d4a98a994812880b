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

/// Powered gives any platform the means to stop and wake its nodes. It adds to each observation what the
/// drivers and our notes know, and carries out the steps that concern power.
namespace evenkeel::power {

class Powered final : public platform::Platform, public platform::LazyDetails {
 public:
  struct Setup {
    std::vector<PowerPool> pools;
    DriversByPool drivers;
    /// The node that hosts evenkeel.
    std::string own_node;
    /// For the energy log. Empty keeps it in memory.
    std::string state_folder;
    std::shared_ptr<io::Clock> clock;
  };

  /// Throws PolicyError if the platform lacks the capability NodeLifecycle.
  Powered(std::unique_ptr<platform::Platform> inner, Setup setup);

  [[nodiscard]] Cluster observe() override { return annotated(inner_->observe()); }
  [[nodiscard]] std::string identity() override { return inner_->identity(); }
  [[nodiscard]] state::StateStore& state_store() override { return inner_->state_store(); }
  [[nodiscard]] std::vector<Diagnosis> diagnose() override;
  [[nodiscard]] std::string dry_run(const Step& step) override;
  [[nodiscard]] std::unique_ptr<platform::Actuator> acquire() override;
  [[nodiscard]] platform::Mover* mover() override { return inner_->mover(); }
  [[nodiscard]] platform::LazyDetails* details() override {
    return inner_->details() == nullptr ? nullptr : this;
  }
  [[nodiscard]] platform::NodeLifecycle* lifecycle() override { return inner_->lifecycle(); }
  [[nodiscard]] platform::Scheduler* scheduler() override { return inner_->scheduler(); }
  [[nodiscard]] std::optional<Cluster> fetch_details(const std::vector<Step>& steps) override;

  /// The platform's own objection, after those that follow from `power disable` and from the quorum.
  [[nodiscard]] std::string objection_to_stopping(const std::string& node);
  /// Asks the drivers of all these nodes at once. One that cannot tell has an answer with nothing in it.
  [[nodiscard]] std::map<std::string, Answer> statuses(const std::vector<std::string>& nodes);

 private:
  class Acting;
  class Annotation;

  /// A node that has been seen in a pool.
  struct Known {
    const PowerPool* pool = nullptr;
    const PoolDrivers* drivers = nullptr;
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
  /// Set while we hold the lock, and so may write.
  std::optional<state::Journal> journal_;
};

/// Why a driver cannot be trusted to be this node's, or empty.
[[nodiscard]] std::string mistaken_identity(const std::string& node, const Machine& machine,
                                            const Answer& status);

}  // namespace evenkeel::power
