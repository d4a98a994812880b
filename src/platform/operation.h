#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/history.h"

/// How steps are carried out. An Actuator is the sole right to act on a cluster, and begins an Operation for
/// each step. Operations are polled and never block, so one thread follows them all, on a clock that may be
/// virtual. Any call may throw InputError; after an Outage the same call can be made again.
namespace evenkeel::platform {

struct Progress {
  Outcome outcome = Outcome::kUnderWay;
  /// What the operation waits for, or how it ended.
  std::string note;
  /// See Entry::handle.
  std::string handle;
  /// After a failure, the workloads that would fail in the same way.
  std::vector<std::string> suspects;
  /// After a move that has changed the workload's name, the new one.
  std::string successor;
};

/// One step being carried out.
class Operation {
 public:
  Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  /// Does whatever can be done without waiting. It is not called again after an outcome other than kUnderWay.
  [[nodiscard]] virtual Progress poll(double now) = 0;
  /// Gives up, and undoes what can be undone. Work that goes on without evenkeel is reported as kUnderWay.
  [[nodiscard]] virtual Progress abandon() = 0;
  /// Whether a few more polls would let the workload land as planned, or leave much less to undo. A run that
  /// is stopping gives such an operation a short grace.
  [[nodiscard]] virtual bool is_delicate() const { return false; }
  /// Whether the operation enforces its own time limits, so that the run's timeout does not apply.
  [[nodiscard]] virtual bool times_itself() const { return false; }
  /// Whether no later step depends on the rest of the operation, so that it may go on beside later plans.
  [[nodiscard]] virtual bool can_linger() const { return false; }
};

/// The sole right to act on a cluster, for as long as this object lives.
class Actuator {
 public:
  Actuator() = default;
  Actuator(const Actuator&) = delete;
  Actuator& operator=(const Actuator&) = delete;
  virtual ~Actuator() = default;

  /// Returns the operation for a step. Nothing changes before its first poll.
  [[nodiscard]] virtual std::unique_ptr<Operation> begin(const Step& step) = 0;
  /// Follows a step that an earlier run began, and never starts it again. Returns null if there is no way to.
  [[nodiscard]] virtual std::unique_ptr<Operation> adopt(const Entry& /*entry*/) { return nullptr; }
  /// Throws LockLost unless the right to act still holds. It comes right before anything that cannot be
  /// undone.
  virtual void require() {}
  /// Comes before each round of polls, so that the operations can share one listing of the cluster.
  virtual void tick() {}
  /// Comes after each wave, when no operation is under way.
  virtual void rest() {}
  /// Prepares a node that has just joined the cluster for work.
  virtual void welcome(const std::string& /*node*/) {}
  /// Removes every temporary mark of evenkeel's, whichever run made it, and returns what it removed.
  virtual std::vector<std::string> clean_up() { return {}; }
  /// Asks the node to reboot, and does not wait. Only platforms with Feature::kReboot override this.
  virtual void reboot(const std::string& node) {
    throw InputError("this platform cannot reboot " + node + ".");
  }
  /// Changes how moves are steered after they keep landing elsewhere. Returns a sentence that says how, or an
  /// empty text if there is no other way.
  [[nodiscard]] virtual std::string fall_back() { return {}; }
};

/// An operation that repeats one call until that reports an outcome. The call must be safe to repeat.
[[nodiscard]] std::unique_ptr<Operation> at_once(std::function<Progress()> call);

}  // namespace evenkeel::platform
