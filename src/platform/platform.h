#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/cluster.h"
#include "model/history.h"
#include "model/outcome.h"
#include "platform/power_driver.h"
#include "platform/scheduler.h"
#include "state/state_store.h"

/// What a platform implements so that plans can be carried out on it. Any call may throw InputError.
namespace evenkeel::platform {

/// Takes one line of progress.
using Say = std::function<void(const std::string&)>;

/// The program around a run.
struct Host {
  Say say = [](const std::string& /*line*/) {};
  /// Whether it has been asked to end.
  std::function<bool()> interrupted = [] { return false; };
};

struct Progress {
  Outcome outcome = Outcome::kUnderWay;
  /// What it waits for, or how it ended.
  std::string note;
  /// See Entry::handle.
  std::string handle;
  /// After a failure, the workloads that would fail likewise.
  std::vector<std::string> suspects;
};

/// One step being carried out.
class Operation {
 public:
  Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  /// Does whatever can be done without waiting.
  [[nodiscard]] virtual Progress poll(double now) = 0;
  /// Gives up, and undoes what can be undone. Work that goes on without us stays kUnderWay.
  [[nodiscard]] virtual Progress abandon() = 0;
  /// Whether a few more polls would save the landing, or leave much less to undo.
  [[nodiscard]] virtual bool is_delicate() const { return false; }
  /// It has limits of its own, so the run's timeout does not apply.
  [[nodiscard]] virtual bool times_itself() const { return false; }
  /// What is left of it may go on beside later plans.
  [[nodiscard]] virtual bool can_linger() const { return false; }
};

/// The sole right to act on a cluster, for as long as this lives.
class Actuator {
 public:
  Actuator() = default;
  Actuator(const Actuator&) = delete;
  Actuator& operator=(const Actuator&) = delete;
  virtual ~Actuator() = default;

  /// Changes nothing before the operation's first poll.
  [[nodiscard]] virtual std::unique_ptr<Operation> begin(const Step& step) = 0;
  /// Follows a step that an earlier run began, and never starts it again. Null if there is no way to.
  [[nodiscard]] virtual std::unique_ptr<Operation> adopt(const Entry& /*entry*/) { return nullptr; }
  /// Throws unless the right to act still holds.
  virtual void require() {}
  /// Comes before each round of polls.
  virtual void tick() {}
  /// Comes after each wave.
  virtual void rest() {}
  /// For a node that has just joined the cluster.
  virtual void welcome(const std::string& /*node*/) {}
  /// Removes every passing mark of ours, whichever run made it, and says what it removed.
  virtual std::vector<std::string> clean_up() { return {}; }
  virtual void reboot(const std::string& node) {
    throw InputError("this platform cannot reboot " + node + ".");
  }
  /// After repeated misses: changes the way of making moves land, and says to what. Empty if it cannot.
  [[nodiscard]] virtual std::string fall_back() { return {}; }
};

/// How fast a run goes. Times are in seconds.
struct Pace {
  double settle = 0;
  double step_timeout = 600;
  std::int64_t parallel = 20;
  /// How many of those may arrive at one node.
  std::int64_t parallel_per_node = 10'000;
};

class Platform {
 public:
  Platform() = default;
  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;
  virtual ~Platform() = default;

  /// Never an emptier cluster for an error.
  [[nodiscard]] virtual Cluster observe() = 0;
  /// The same as Cluster::identity, at less cost.
  [[nodiscard]] virtual std::string identity() = 0;
  [[nodiscard]] virtual bool leaves_details_out() const { return false; }
  /// Fetches what observe() left out about these steps. The cluster anew, or nothing if that is all known.
  [[nodiscard]] virtual std::optional<Cluster> fetch_details(const std::vector<Step>& /*steps*/) {
    return std::nullopt;
  }
  [[nodiscard]] virtual History history(bool with_moves) = 0;
  [[nodiscard]] virtual state::StateStore& state_store() = 0;
  /// Empty while the node is down. Otherwise text that is sure to change when it has booted again.
  [[nodiscard]] virtual std::string boot_id(const std::string& node) = 0;
  /// A last look: empty only if the node is closed by us and has no work.
  [[nodiscard]] virtual std::string objection_to_stopping(const std::string& node);
  /// Null unless work can ask to be placed by evenkeel.
  [[nodiscard]] virtual Scheduler* scheduler() { return nullptr; }
  /// Null unless the platform can switch its nodes itself.
  [[nodiscard]] virtual std::shared_ptr<const PowerDriver> power_driver(const std::string& /*node*/) {
    return nullptr;
  }
  [[nodiscard]] virtual std::string obstacle_to_rebooting() {
    return "this platform has no API for that. Give a command instead, as in: -- ssh {node} reboot";
  }
  /// Why this is no time for the node, if one is named, to go down. Empty if nothing speaks against it.
  [[nodiscard]] virtual std::string maintenance_blocker(const std::string& /*leaving*/) { return {}; }
  /// In Unix seconds. Nothing if the node does not answer.
  [[nodiscard]] virtual std::optional<std::int64_t> booted_at(const std::string& /*node*/) {
    return std::nullopt;
  }
  [[nodiscard]] virtual std::vector<Diagnosis> diagnose() = 0;
  [[nodiscard]] virtual Pace usual_pace() const = 0;

  /// Chooses how moves will be made on this cluster and says how, or throws if they cannot be.
  virtual std::string prepare(const Cluster& cluster, const Plan& plan) = 0;
  /// Asks the platform whether it would take the step now. Empty if so, otherwise its objection.
  [[nodiscard]] virtual std::string dry_run(const Step& step) = 0;
  /// Throws Busy if another run is acting.
  [[nodiscard]] virtual std::unique_ptr<Actuator> acquire() = 0;
};

/// A step that takes one call, which is safe to repeat.
[[nodiscard]] std::unique_ptr<Operation> at_once(std::function<Progress()> call);

}  // namespace evenkeel::platform
