#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/platform.h"
#include "platforms/slurm/records.h"

namespace evenkeel::slurm {

/// A live cluster, through the command-line tools, whose plain output is the same from 22.05 to 25.11.
class Slurm final : public platform::Platform {
 public:
  Slurm(std::string state_folder, double timeout_seconds)
      : folder_(std::move(state_folder)),
        timeout_(timeout_seconds),
        state_store_(folder_, [this] { return identity(); }) {}

  [[nodiscard]] Cluster observe() override;
  [[nodiscard]] std::string identity() override;
  [[nodiscard]] History history(bool /*with_moves*/) override { return {}; }
  [[nodiscard]] state::StateStore& state_store() override { return state_store_; }
  [[nodiscard]] std::string boot_id(const std::string& node) override;
  [[nodiscard]] std::vector<Diagnosis> diagnose() override;
  [[nodiscard]] platform::Pace usual_pace() const override { return {}; }
  std::string prepare(const Cluster& /*cluster*/, const Plan& /*plan*/) override { return {}; }
  [[nodiscard]] std::string dry_run(const Step& step) override;
  [[nodiscard]] std::unique_ptr<platform::Actuator> acquire() override;

 private:
  class Acting;

  /// What the tool prints. Throws InputError: an Outage if the controller does not answer.
  [[nodiscard]] std::string run(std::vector<std::string> words) const;
  /// Always the whole list, since a question about one node can get a stale answer.
  [[nodiscard]] std::map<std::string, NodeRecord> nodes() const;

  std::string folder_;
  double timeout_;
  state::JournalStore state_store_;
  std::string name_;
};

}  // namespace evenkeel::slurm
