#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "daemon/failure_brake.h"
#include "daemon/log.h"
#include "daemon/setup.h"
#include "daemon/stabilizer.h"
#include "daemon/view.h"
#include "service/binding.h"
#include "service/execution.h"

/// One round of the daemon, or of a replay in virtual time.
namespace evenkeel::daemon {

/// What outlasts a reload.
struct Memory {
  Stabilizer stabilizer;
  View view;
  SharedStatus shared_status;
  FailureBrake brake;
};

/// Observes, plans and perhaps acts, one round at a time. It keeps the lock for as long as it may act.
class Reconciler {
 public:
  Reconciler(Setup setup, Memory& memory, Log log);

  /// Runs a round, and returns all that has ended since the last one. An error is logged and shown, never
  /// thrown.
  [[nodiscard]] RunReport run();
  /// Between rounds: follows boots and shutdowns, and places new work.
  void tend();
  /// Seconds until a timer calls for a round: a pool's, the patience, or the wait after a setback.
  [[nodiscard]] std::optional<std::int64_t> next_change() const;

 private:
  RunReport attempt();
  /// What keeps this copy from acting, apart from another copy.
  [[nodiscard]] std::optional<std::pair<Role, std::string>> restraint();
  [[nodiscard]] std::pair<Role, std::string> choose_role();
  void place_new_work();
  void take(const service::Binding& binding, platform::Scheduler& scheduler);
  void acquire();
  void release_lock();
  /// Pauses the cluster if moves keep going wrong, and returns the note. Otherwise the text is empty.
  [[nodiscard]] std::string brake(const Cluster& cluster);
  RunReport act(const service::Proposal& proposal);
  void account_for(RunReport& report);

  Setup setup_;
  Memory& memory_;
  platform::Platform& platform_;
  io::Clock& clock_;
  const platform::Host& host_;
  Log log_;
  state::Journal& journal_;
  /// Null unless this copy holds the lock.
  std::unique_ptr<service::Execution> execution_;
  /// A run may have left marks, or steps whose end nobody has seen.
  bool must_recover_ = true;
  /// The last round failed, or a move of it did.
  bool had_setback_ = false;
  bool is_running_ = false;
  bool is_paused_ = false;
  double pause_seen_at_ = 0;
  /// After an error, the scheduler rests until then.
  double placing_from_ = 0;
};

}  // namespace evenkeel::daemon
