#include <fmt/core.h>

#include <optional>
#include <utility>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/batch/stalls.h"
#include "platforms/batch/system.h"
#include "state/folder_lock.h"

namespace evenkeel::batch {
namespace {

/// Seconds after which a resumed node that stays silent is no longer waited for.
constexpr std::int64_t kLongestPing = 30;
/// Seconds for which such a node still counts as open. By default Slurm pings its nodes every 100.
constexpr std::int64_t kLongestSilence = 150;
/// The clock must have advanced by so many whole seconds before a node with Drain::must_settle is resumed.
constexpr std::int64_t kSettling = 2;
/// The topic of the notes that say when each node was last resumed.
constexpr std::string_view kResumed = "resumed";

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
  // Slurm keeps the last start of a node that it has powered down, and does not call that node silent.
  if (found == nodes.end() || found->second.power != Power::kOn) return {};
  return found->second.boot_id.empty() ? "up" : found->second.boot_id;
}

class Draining final : public platform::Actuator {
 public:
  Draining(BatchSystem& system, state::StateStore& store, std::shared_ptr<state::FolderLock> lock)
      : system_(system), store_(store), lock_(std::move(lock)) {}

  std::unique_ptr<platform::Operation> begin(const Step& step) override {
    return platform::at_once([this, step, begun = io::unix_seconds(),
                              resumed_at = std::optional<std::int64_t>()]() mutable {
      if (!resumed_at) {
        platform::Progress progress = change(step, begun);
        if (step.kind != ActionKind::kOpen || progress.outcome != Outcome::kDone) return progress;
        if (!progress.note.empty()) return progress;
        resumed_at = io::unix_seconds();
      }
      // A resumed node is silent until its next ping, and takes no job before that.
      const bool silent =
          boot_id_in(system_, step.node).empty() && io::unix_seconds() - *resumed_at < kLongestPing;
      return silent ? platform::Progress{.note = "waiting for its ping"} : platform::Progress{Outcome::kDone};
    });
  }

 private:
  platform::Progress change(const Step& step, std::int64_t begun) {
    const BatchNodes nodes = system_.read_nodes();
    if (auto ending = ending_without_change(step, nodes)) return std::move(*ending);
    const std::optional<Drain>& drain = nodes.at(step.node).drain;
    const bool resumes = step.kind != ActionKind::kClose && drain;
    if (resumes && drain->must_settle && io::unix_seconds() - begun < kSettling)
      return {.note = "letting its boot settle"};
    if (resumes) store_.post(kResumed, {{step.node, std::to_string(io::unix_seconds())}});
    try {
      if (step.kind == ActionKind::kClose)
        system_.drain(step.node, reason_for(step.spare ? kForSpare : kForMaintenance));
      if (resumes) system_.resume(step.node);
    } catch (const InputError& error) {
      // In an outage this throws too. Otherwise the fault is this node's, and must not hold up the others.
      static_cast<void>(system_.read_nodes());
      return {Outcome::kFailed, error.what()};
    }
    return {Outcome::kDone};
  }

  BatchSystem& system_;
  state::StateStore& store_;
  std::shared_ptr<state::FolderLock> lock_;
};

class BatchPlatform final : public platform::Platform, public platform::NodeLifecycle {
 public:
  BatchPlatform(std::unique_ptr<BatchSystem> system, Naming naming, std::string state_folder)
      : system_(std::move(system)),
        naming_(naming),
        folder_(std::move(state_folder)),
        state_store_(folder_, [this] { return identity(); }) {}

  Cluster observe() override {
    BatchState state = system_->read();
    name_ = state.name;
    const std::int64_t now = io::unix_seconds();
    const state::Notes answered = excuse_silence(state.nodes, now);
    Cluster cluster = lower(state, naming_, now);
    const state::Notes stalls =
        treat_stalls(state, cluster, state_store_.read(kStalls), now,
                     [&](const PendingJob& job) { return system_->objection_to(job); });
    if (lock_.expired()) return cluster;
    if (!answered.empty()) state_store_.post(kResumed, answered);
    if (!stalls.empty()) state_store_.post(kStalls, stalls);
    return cluster;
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
    auto lock = std::make_shared<state::FolderLock>(folder_, identity());
    lock_ = lock;
    return std::make_unique<Draining>(*system_, state_store_, std::move(lock));
  }

  platform::NodeLifecycle* lifecycle() override { return this; }
  std::string boot_id(const std::string& node) override { return boot_id_in(*system_, node); }
  std::string objection_to_stopping(const std::string& node) override {
    return platform::objection_to_stopping(observe(), node);
  }

 private:
  /// A node that has just been resumed is on its way, so no other is woken in its place. Returns the changes
  /// that drop the notes which have served.
  state::Notes excuse_silence(BatchNodes& nodes, std::int64_t now) {
    state::Notes served;
    for (const auto& [name, time] : state_store_.read(kResumed)) {
      const auto node = nodes.find(name);
      if (node == nodes.end() || now - kLongestSilence > parse_number<std::int64_t>(time).value_or(0)) {
        served[name] = "";
      } else if (node->second.power == Power::kUnknown && !node->second.drain) {
        node->second.power = Power::kOn;
      }
    }
    return served;
  }

  std::unique_ptr<BatchSystem> system_;
  Naming naming_;
  std::string folder_;
  state::JournalStore state_store_;
  std::string name_;
  /// Only the run that holds the lock writes notes.
  std::weak_ptr<state::FolderLock> lock_;
};

}  // namespace

std::unique_ptr<platform::Platform> platform_for(std::unique_ptr<BatchSystem> system, Naming naming,
                                                 const platform::Environment& environment) {
  return std::make_unique<BatchPlatform>(std::move(system), naming, environment.state_folder());
}

}  // namespace evenkeel::batch
