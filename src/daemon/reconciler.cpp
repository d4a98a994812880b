#include "daemon/reconciler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "service/pause.h"

namespace evenkeel::daemon {
namespace {

/// However long the interval is, a setback costs no more than this many seconds.
constexpr std::int64_t kRetryAfter = 60;
constexpr std::int64_t kShownHistory = 200;
/// How soon a run under way notices a pause, or the end of its window.
constexpr double kPauseLooks = 2;

}  // namespace

Reconciler::Reconciler(Setup setup, Memory& memory, Log log)
    : setup_(std::move(setup)),
      memory_(memory),
      platform_(*setup_.connection.platform),
      clock_(*setup_.connection.environment.clock),
      host_(setup_.connection.environment.host),
      log_(log),
      journal_(setup_.connection.journal()) {}

std::optional<std::int64_t> Reconciler::next_change() const {
  std::optional<std::int64_t> due =
      memory_.view.planned ? memory_.view.planned->plan.next_change : std::nullopt;
  const auto at_most = [&](std::int64_t seconds) { due = std::min(due.value_or(seconds), seconds); };
  if (had_setback_) at_most(kRetryAfter);
  if (const auto end = memory_.stabilizer.patience_ends(); end && memory_.view.error.empty())
    at_most(std::llround(std::ceil(std::max(0.0, *end - clock_.now()))));
  return due;
}

RunReport Reconciler::run() {
  View& view = memory_.view;
  const double start = clock_.now();
  RunReport report;
  try {
    report = attempt();
    account_for(report);
    view.error.clear();
  } catch (const std::exception& error) {
    ++view.failed_rounds;
    had_setback_ = true;
    log_(Level::kError, error.what());
    // One notice for a spell of errors is enough.
    if (std::exchange(view.error, error.what()).empty()) report.shortfall = view.error;
    release_lock();
  }
  ++view.rounds;
  view.round_seconds = clock_.now() - start;
  memory_.shared_status.put(view);
  return report;
}

std::optional<std::pair<Role, std::string>> Reconciler::restraint() {
  const Settings& settings = setup_.settings;
  if (settings.mode == Mode::kObserve)
    return {{Role::kObserving, "It only plans. --mode auto makes it act."}};
  if (const std::string note = service::pause_note(platform_); !note.empty())
    return {{Role::kPaused, note + " evenkeel resume ends the pause."}};
  const auto is_open = [&](const io::Weekly& window) { return window.contains(std::llround(clock_.wall())); };
  if (!settings.windows.empty() && std::ranges::none_of(settings.windows, is_open))
    return {{Role::kWaiting, "It acts only within its --act-window."}};
  if (const std::string veto = setup_.standby_check ? setup_.standby_check() : ""; !veto.empty())
    return {{Role::kStandingBy, veto}};
  return std::nullopt;
}

std::pair<Role, std::string> Reconciler::choose_role() {
  if (setup_.settings.mode == Mode::kAuto && memory_.view.role != Role::kActing)
    service::expire_pause(platform_, std::llround(clock_.now()));
  if (auto held = restraint()) return std::move(*held);
  try {
    acquire();
  } catch (const Busy& busy) {
    return {Role::kStandingBy, busy.what()};
  }
  return {Role::kActing, ""};
}

void Reconciler::acquire() {
  if (execution_) {
    execution_->actuator().require();
    if (!must_recover_) return;
    execution_->recover();
  } else {
    execution_ = std::make_unique<service::Execution>(setup_.connection, !setup_.settings.once);
  }
  for (const std::string& line : execution_->take_recovered()) log_(Level::kWarning, "recovery " + line);
  memory_.stabilizer.recall_moves(platform::history_of(platform_), clock_.now());
  must_recover_ = false;
}

void Reconciler::release_lock() {
  is_running_ = false;
  execution_.reset();
  must_recover_ = true;
}

RunReport Reconciler::attempt() {
  View& view = memory_.view;
  auto [role, why] = choose_role();
  if (role != Role::kActing) release_lock();
  if (role != view.role)
    log_(role == Role::kPaused ? Level::kWarning : Level::kInfo, fmt::format("now {}", word_for(role)),
         {{"why", why}});
  view.role = role;
  view.why = std::move(why);

  const Damping& damping = setup_.settings.damping;
  Stabilizer& stabilizer = memory_.stabilizer;
  const Policy given = setup_.policy_at(std::llround(clock_.wall()));
  stabilizer.next_round();
  state::MoveLog moves(platform_.state_store(), std::llround(clock_.now()));
  service::Source source(setup_.connection, given, [&](Cluster& cluster) {
    stabilizer.smooth(damping, cluster);
    moves.hold(cluster);
  });
  if (const std::string note = brake(source.cluster()); !note.empty())
    return {.cluster = source.cluster().name, .shortfall = note};
  view.held.clear();
  const Policy policy =
      stabilizer.restrain(damping, PlanningContext(source.cluster(), given), clock_.now(), view.held);
  const auto proposal =
      std::make_shared<const service::Proposal>(service::propose(std::move(source), policy, setup_.planner));
  for (const std::string& note : proposal->cluster.notes) {
    if (!view.planned || std::ranges::count(view.planned->cluster.notes, note) == 0) log_(Level::kInfo, note);
  }
  view.planned = proposal;
  view.planned_at = std::llround(clock_.wall());
  memory_.shared_status.put(view);

  const Plan& made = view.planned->plan;
  log_(made.actions.empty() ? Level::kDebug : Level::kInfo, "planned",
       {{"actions", std::int64_t{std::ssize(made.actions)}},
        {"moves", made.moves()},
        {"findings", std::int64_t{std::ssize(made.findings)}}});
  if (role != Role::kActing || host_.interrupted()) return {.cluster = proposal->cluster.name};
  const PlanningContext context = proposal->context();
  moves.end_drains([&](const std::string& name) {
    const auto node = proposal->cluster.find_node(name);
    return !node || !context.role(*node).drained;
  });
  moves.save();
  // A pause may have come while the round was observing and planning.
  if (!made.actions.empty() && restraint()) return {.cluster = proposal->cluster.name};
  RunReport report = made.actions.empty() ? RunReport{.cluster = proposal->cluster.name} : act(*proposal);
  memory_.brake.count(report, moves);
  if (!made.cut_short && report.shortfall.empty()) stabilizer.rest();
  return report;
}

std::string Reconciler::brake(const Cluster& cluster) {
  const auto pause = memory_.brake.judge(cluster);
  if (!pause) return {};
  const std::int64_t now = std::llround(clock_.now());
  service::pause_itself(platform_, pause->note,
                        pause->seconds ? std::optional(now + *pause->seconds) : std::nullopt);
  return pause->note;
}

RunReport Reconciler::act(const service::Proposal& proposal) {
  log_(Level::kDebug, platform::prepare_moves(platform_, proposal.cluster, proposal.plan));
  double looked_at = clock_.now();
  bool restrained = false;
  const auto must_stop = [&] {
    if (!restrained && clock_.now() - looked_at >= kPauseLooks) {
      looked_at = clock_.now();
      tend();
      try {
        restrained = restraint().has_value();
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
        // The run meets the same outage, and rides it out.
      }
    }
    return restrained || host_.interrupted();
  };
  is_running_ = true;
  // It does not plan again by itself, since the next round does, on smoothed figures.
  RunReport report = execution_->execute(proposal, approval_of(proposal, service::Approver::kAutoMode),
                                         {.interrupted = must_stop});
  is_running_ = false;
  must_recover_ = !report.shortfall.empty();
  return report;
}

void Reconciler::take(const service::Binding& binding, platform::Scheduler& scheduler) {
  try {
    if (!binding.node.empty() && scheduler.bind(binding.workload, binding.node)) {
      ++memory_.view.placed;
      log_(Level::kInfo, "placed", {{"workload", binding.workload}, {"node", binding.node}});
    } else if (binding.node.empty() && scheduler.mark_unschedulable(binding.workload, binding.refusal)) {
      ++memory_.view.unschedulable;
      log_(Level::kInfo, "cannot place", {{"workload", binding.workload}, {"why", binding.refusal}});
    }
  } catch (const Outage&) {
    throw;
  } catch (const InputError& refusal) {
    // The rest of the batch must not wait for this one.
    log_(Level::kWarning, "cannot place", {{"workload", binding.workload}, {"why", refusal.what()}});
  }
}

void Reconciler::place_new_work() {
  View& view = memory_.view;
  platform::Scheduler* scheduler = platform_.scheduler();
  // A time window is for disruptions, and holds no new work back.
  const bool may = view.role == Role::kActing || view.role == Role::kWaiting;
  if (scheduler == nullptr || !may || clock_.now() < placing_from_ || !scheduler->has_news()) return;
  placing_from_ = clock_.now() + kPauseLooks;
  try {
    if (!service::pause_note(platform_).empty()) return;
    if (!is_running_) acquire();
    for (const service::Binding& binding :
         service::find_bindings(scheduler->queue(), setup_.policy_at(std::llround(clock_.wall())))) {
      if (host_.interrupted()) break;
      execution_->actuator().require();
      take(binding, *scheduler);
    }
    placing_from_ = 0;
  } catch (const Busy& busy) {
    view.role = Role::kStandingBy;
    view.why = busy.what();
  } catch (const std::exception& error) {
    log_(Level::kError, "placing new work has failed", {{"cause", error.what()}});
  }
  memory_.shared_status.put(view);
}

void Reconciler::tend() {
  place_new_work();
  if (!execution_ || execution_->lingering().size() == 0 || must_recover_) return;
  try {
    if (clock_.now() >= pause_seen_at_ + kPauseLooks) {
      is_paused_ = !service::pause_note(platform_).empty();
      pause_seen_at_ = clock_.now();
    }
    if (!is_paused_) execution_->lingering().poll(clock_.now());
  } catch (const Outage& outage) {
    log_(Level::kDebug, outage.what());
  } catch (const std::runtime_error& error) {
    log_(Level::kError, error.what());
    must_recover_ = true;
  }
}

void Reconciler::account_for(RunReport& report) {
  View& view = memory_.view;
  for (execution::StepResult& result :
       execution_ ? execution_->lingering().take_landed() : std::vector<execution::StepResult>{})
    report.entries.push_back(std::move(result.entry));
  for (const Entry& entry : report.entries) ++view.actions[{entry.step.kind, entry.outcome}];
  const std::int64_t astray = report.disruptions(Outcome::kFailed) + report.disruptions(Outcome::kMissed);
  memory_.stabilizer.count_moves(report.disruptions(Outcome::kDone) + astray, clock_.now());
  had_setback_ = astray > 0;
  if (!report.shortfall.empty()) log_(Level::kWarning, "the run ended short", {{"cause", report.shortfall}});
  view.history = journal_.latest(kShownHistory);
  view.energy = energy_accounts(journal_.power_changes(), std::llround(clock_.now()));
}

}  // namespace evenkeel::daemon
