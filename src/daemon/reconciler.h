#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "daemon/log.h"
#include "daemon/stabilizer.h"
#include "daemon/view.h"
#include "execution/executor.h"
#include "service/binding.h"
#include "service/observation.h"

namespace evenkeel::daemon {

/// The board's topic whose one note, under the same name, says why all action is stopped.
inline constexpr std::string_view kPause = "pause";

/// All that one configuration decides.
struct Setup {
  Settings settings;
  std::unique_ptr<platform::Platform> platform;
  platform::Pace pace;
  /// Empty keeps the journal in memory.
  std::string state_folder;
  std::function<Policy(std::int64_t)> policy_at;
  service::Planner planner;
  /// If set, says why this copy may not act, or nothing.
  std::function<std::string()> veto;
};

/// What outlasts a reload.
struct Memory {
  Stabilizer stabilizer;
  View view;
  SharedStatus shared_status;
  std::int64_t failed_runs = 0;
};

/// Observes, plans and perhaps acts, one round at a time. It keeps the turn for as long as it may act.
class Reconciler {
 public:
  Reconciler(Setup setup, Memory& memory, io::Clock& clock, platform::Host host, Log log);

  /// All that ended since the last one. An error is logged and shown, never thrown.
  [[nodiscard]] RunReport run();
  /// Between rounds: follows boots and shutdowns, and places new work.
  void tend();
  /// Seconds until a pool's timer calls for a round.
  [[nodiscard]] std::optional<std::int64_t> next_change() const;

 private:
  RunReport attempt();
  /// What keeps this copy from acting, apart from another copy.
  [[nodiscard]] std::optional<std::pair<Role, std::string>> restraint();
  [[nodiscard]] std::pair<Role, std::string> choose_role();
  [[nodiscard]] std::string pause_note() const;
  void place_new_work();
  void take(const service::Binding& binding, platform::Scheduler& scheduler);
  void acquire();
  void release_lock();
  RunReport act(const Planned& planned);
  void account_for(RunReport& report);
  [[nodiscard]] execution::ExecutionContext execution();

  Setup setup_;
  Memory& memory_;
  io::Clock& clock_;
  platform::Host host_;
  Log log_;
  state::Journal journal_;
  std::unique_ptr<platform::Actuator> actuator_;
  std::unique_ptr<execution::InFlight> lingering_;
  /// A run may have left marks, or steps whose end nobody has seen.
  bool must_recover_ = true;
  bool is_running_ = false;
  bool is_paused_ = false;
  double pause_seen_at_ = 0;
  /// After an error, the scheduler rests until then.
  double placing_from_ = 0;
};

}  // namespace evenkeel::daemon
