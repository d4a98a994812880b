#include <fmt/core.h>

#include <optional>
#include <utility>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/batch/system.h"
#include "state/folder_lock.h"

namespace evenkeel::batch {
namespace {

/// Seconds after which a resumed node that stays silent is no longer waited for.
constexpr std::int64_t kLongestPing = 30;

/// How a step ends if the node must be left as it is. Nothing if the step can be taken.
std::optional<platform::Progress> ending_without_change(const Step& step, const BatchNodes& nodes) {
  if (takes_a_workload(step.kind)) return {{Outcome::kFailed, "jobs never move"}};
  const auto found = nodes.find(step.node);
  if (found == nodes.end()) return {{Outcome::kOvertaken, "it has gone"}};
  const BatchNode& node = found->second;
  // Draining it again would replace the other's reason with ours.
  if (node.drain && node.purpose().empty())
    return {{Outcome::kOvertaken, "someone else has drained it: " + node.drain->reason}};
  if (step.spare && node.purpose() == kForMaintenance)
    return {{Outcome::kDone, "it stays drained for maintenance"}};
  if (step.kind == ActionKind::kOpen && !node.responds)
    return {{Outcome::kOvertaken, "it does not respond, and resuming it now would leave it down"}};
  return std::nullopt;
}

std::string boot_id_in(BatchSystem& system, const std::string& node) {
  const BatchNodes nodes = system.read_nodes();
  const auto found = nodes.find(node);
  return found != nodes.end() && found->second.responds ? found->second.boot_id : "";
}

class Draining final : public platform::Actuator {
 public:
  Draining(BatchSystem& system, const std::string& folder, const std::string& identity)
      : system_(system), lock_(folder, identity) {}

  std::unique_ptr<platform::Operation> begin(const Step& step) override {
    return platform::at_once([this, step, resumed_at = std::optional<std::int64_t>()]() mutable {
      if (!resumed_at) {
        platform::Progress progress = change(step);
        if (step.kind != ActionKind::kOpen || progress.outcome != Outcome::kDone) return progress;
        if (!progress.note.empty()) return progress;
        resumed_at = io::unix_seconds();
      }
      // A resumed node counts as silent until its next ping, and a plan made meanwhile would wake another.
      const bool silent =
          boot_id_in(system_, step.node).empty() && io::unix_seconds() - *resumed_at < kLongestPing;
      return silent ? platform::Progress{.note = "waiting for its ping"} : platform::Progress{Outcome::kDone};
    });
  }

 private:
  platform::Progress change(const Step& step) {
    const BatchNodes nodes = system_.read_nodes();
    if (auto ending = ending_without_change(step, nodes)) return std::move(*ending);
    if (step.kind == ActionKind::kClose) {
      system_.drain(step.node, reason_for(step.spare ? kForSpare : kForMaintenance));
    } else if (nodes.at(step.node).drain) {
      system_.resume(step.node);
    }
    return {Outcome::kDone};
  }

  BatchSystem& system_;
  state::FolderLock lock_;
};

class BatchPlatform final : public platform::Platform, public platform::NodeLifecycle {
 public:
  BatchPlatform(std::unique_ptr<BatchSystem> system, Naming naming, std::string state_folder)
      : system_(std::move(system)),
        naming_(naming),
        folder_(std::move(state_folder)),
        state_store_(folder_, [this] { return identity(); }) {}

  Cluster observe() override {
    const BatchState state = system_->read();
    name_ = state.name;
    return lower(state, naming_, io::unix_seconds());
  }

  std::string identity() override {
    if (name_.empty()) name_ = system_->read_name();
    return naming_.identity_of(name_);
  }

  state::StateStore& state_store() override { return state_store_; }

  std::vector<Diagnosis> diagnose() override {
    const std::string check(naming_.name);
    try {
      const Cluster cluster = observe();
      std::vector<Diagnosis> found = system_->diagnose(cluster);
      found.insert(found.begin(),
                   {check, Health::kOk,
                    fmt::format("{} has {}", cluster.name, count_of(std::ssize(cluster.nodes), "node"))});
      return found;
    } catch (const InputError& error) {
      return {{check, Health::kBroken, "cannot be checked", error.what()}};
    }
  }

  std::string dry_run(const Step& step) override {
    return ending_without_change(step, system_->read_nodes()).value_or(platform::Progress{}).note;
  }

  std::unique_ptr<platform::Actuator> acquire() override {
    return std::make_unique<Draining>(*system_, folder_, identity());
  }

  platform::NodeLifecycle* lifecycle() override { return this; }
  std::string boot_id(const std::string& node) override { return boot_id_in(*system_, node); }
  std::string objection_to_stopping(const std::string& node) override {
    return platform::objection_to_stopping(observe(), node);
  }

 private:
  std::unique_ptr<BatchSystem> system_;
  Naming naming_;
  std::string folder_;
  state::JournalStore state_store_;
  std::string name_;
};

}  // namespace

std::unique_ptr<platform::Platform> platform_for(std::unique_ptr<BatchSystem> system, Naming naming,
                                                 const platform::Environment& environment) {
  return std::make_unique<BatchPlatform>(std::move(system), naming, environment.state_folder());
}

}  // namespace evenkeel::batch
