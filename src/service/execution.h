#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "execution/executor.h"
#include "service/proposal.h"

/// The one path from a plan to a change in a cluster, for every command and for the daemon. It holds the
/// lock, asks the guards and the checker, and writes the journal.
namespace evenkeel::service {

/// How a run is looked after while it lasts.
struct Supervision {
  /// If set, the run plans again when reality differs. Otherwise it stops there.
  Planner replanner;
  /// Once this says so, the run winds up. Unset means the host's own question.
  std::function<bool()> interrupted;
  /// If set, the pauses between polls pass on this clock, and take none of the cluster's time.
  io::Clock* pause_clock = nullptr;
};

/// The sole right to act on a cluster, for as long as it lives. The connection must outlive it.
class Execution {
 public:
  /// Opens the journal, takes the lock, and recovers. With `lingers`, a run does not wait for boots and
  /// shutdowns, but leaves them to lingering(). Throws InputError, which is Busy if another run has the lock.
  explicit Execution(Connection& connection, bool lingers = false);

  /// Follows to its end whatever a run left under way, and removes its marks. Throws InputError if something
  /// is left.
  void recover();
  /// What recovery has done. A run's report repeats whatever has not been taken.
  [[nodiscard]] const std::vector<std::string>& recovered() const { return recovered_; }
  [[nodiscard]] std::vector<std::string> take_recovered() { return std::exchange(recovered_, {}); }

  /// Carries out a proposal, and blocks until that has ended. Throws PolicyError, with nothing done, if a
  /// guard or the checker refuses it, if it is hypothetical, or if the approval is for another.
  [[nodiscard]] RunReport execute(const Proposal& proposal, const Approval& approval,
                                  const Supervision& supervision = {});

  [[nodiscard]] Connection& connection() const { return *connection_; }
  [[nodiscard]] platform::Actuator& actuator() const { return *actuator_; }
  /// The boots and shutdowns that the caller must poll.
  [[nodiscard]] execution::InFlight& lingering() const { return *lingering_; }

 private:
  [[nodiscard]] execution::ExecutionContext context() const;

  Connection* connection_;
  state::Journal* journal_;
  bool lingers_;
  std::unique_ptr<platform::Actuator> actuator_;
  std::unique_ptr<execution::InFlight> lingering_;
  std::vector<std::string> recovered_;
};

/// Asks the platform whether it would take each action, and changes nothing. An entry's note is the
/// objection.
[[nodiscard]] std::vector<Entry> dry_run(const Proposal& proposal, Connection& connection);

}  // namespace evenkeel::service
