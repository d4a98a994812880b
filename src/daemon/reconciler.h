#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "daemon/approvals.h"
#include "daemon/failure_brake.h"
#include "daemon/log.h"
#include "daemon/orders.h"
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
  Orders orders;
};

/// Observes, plans and perhaps acts, one round at a time. It keeps the lock for as long as it may act.
class Reconciler {
 public:
  Reconciler(Setup setup, Memory& memory, Log log);

  /// Runs a round, and returns all that has ended since the last one. An error is logged and shown, never
  /// thrown.
  [[nodiscard]] RunReport run();
  /// Observes and plans only for the view, which a run has left out of date.
  void refresh();
  /// Between rounds: follows boots and shutdowns, places new work, and stores the page's orders.
  void tend();
  /// Whether a pause has begun or ended, or a plan has been decided on or held, which calls for a round.
  [[nodiscard]] bool has_news();
  /// Returns the plan that the last round has begun to hold, once. Otherwise it returns null.
  [[nodiscard]] std::shared_ptr<const HeldPlan> take_new_held_plan() {
    return std::exchange(new_held_plan_, {});
  }
  [[nodiscard]] state::Journal& journal() const { return journal_; }
  /// Seconds until a timer calls for a round: a pool's, the patience, or the wait after a setback.
  [[nodiscard]] std::optional<std::int64_t> next_change() const;

 private:
  RunReport attempt();
  void settle_role();
  [[nodiscard]] std::optional<Approvals> approvals(bool has_lock);
  [[nodiscard]] service::Source observe(const Policy& policy, Stabilizer& stabilizer,
                                        const state::MoveLog& moves,
                                        const std::optional<Approvals>& approvals);
  /// Plans, and shows the plan. Returns the part of it that `--mode approve` carries out unasked.
  Plan plan(service::Source source, const Policy& given, Stabilizer& stabilizer,
            std::optional<Approvals>& approvals);
  [[nodiscard]] RunReport act_with_approval(Approvals& approvals, Plan unasked);
  bool obey(const Order& order);
  void show_history();
  void show_progress(const service::Proposal& proposal, std::int64_t last_entry);
  /// What keeps this copy from acting, apart from another copy.
  [[nodiscard]] std::optional<std::pair<Role, std::string>> restraint();
  [[nodiscard]] std::pair<Role, std::string> choose_role();
  void place_new_work();
  void take(const service::Binding& binding, platform::Scheduler& scheduler);
  void acquire();
  void release_lock();
  /// Pauses the cluster if moves keep going wrong, and returns the note. Otherwise the text is empty.
  [[nodiscard]] std::string brake(const Cluster& cluster);
  RunReport act(const service::Proposal& proposal, service::Approver approver);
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
  /// Seconds until a pool's timer would change the last round's plan.
  std::optional<std::int64_t> plan_changes_in_;
  /// What the state store said of pauses and decisions at the last look, and when to look again.
  std::string last_news_;
  double news_due_ = 0;
  /// An order from the page has been stored, and calls for a round.
  bool is_ordered_ = false;
  std::shared_ptr<const HeldPlan> new_held_plan_;
};

}  // namespace evenkeel::daemon
