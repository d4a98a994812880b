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
/// How soon a run under way notices a pause, or the end of its window.
constexpr double kPauseLooks = 2;
constexpr double kProgressLooks = 0.5;

}  // namespace

Reconciler::Reconciler(Setup setup, Memory& memory, Log log)
    : setup_(std::move(setup)),
      memory_(memory),
      platform_(*setup_.connection.platform),
      clock_(*setup_.connection.environment.clock),
      host_(setup_.connection.environment.host),
      log_(log),
      journal_(setup_.connection.journal()) {
  View& view = memory_.view;
  view.origin = setup_.origin;
  view.mode = setup_.settings.mode;
  view.is_trial = view.mode == Mode::kApprove && !setup_.settings.has_mode;
  view.interval = setup_.settings.interval.value_or(kUsualInterval);
  memory_.shared_status.put(view);
}

std::optional<std::int64_t> Reconciler::next_change() const {
  std::optional<std::int64_t> due = plan_changes_in_;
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
    return {{Role::kObserving, setup_.origin == Origin::kDump
                                   ? "It shows a dump, which nothing can change."
                                   : "It only plans. --mode approve or --mode auto makes it act."}};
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
  if (setup_.settings.mode != Mode::kObserve && memory_.view.role != Role::kActing)
    service::expire_pause(platform_, std::llround(clock_.now()));
  std::pair<Role, std::string> chosen = restraint().value_or(std::pair{Role::kActing, ""});
  // A plan can be approved by day for a window at night, so one copy must keep it meanwhile.
  if (chosen.first != Role::kActing &&
      (chosen.first != Role::kWaiting || setup_.settings.mode != Mode::kApprove)) {
    release_lock();
    return chosen;
  }
  try {
    acquire();
  } catch (const Busy& busy) {
    release_lock();
    return {Role::kStandingBy, busy.what()};
  }
  return chosen;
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
  memory_.view.progress.reset();
  execution_.reset();
  must_recover_ = true;
}

void Reconciler::settle_role() {
  View& view = memory_.view;
  auto [role, why] = choose_role();
  const bool has_changed = role != view.role;
  view.role = role;
  view.why = role == Role::kActing && view.mode == Mode::kApprove
                 ? "It holds each plan until someone approves it."
                 : std::move(why);
  if (!has_changed) return;
  log_(role == Role::kPaused ? Level::kWarning : Level::kInfo,
       fmt::format("now {}", word_for(view.shown_role())), {{"why", view.why}});
  // The first role waits for the first plan, so that whoever sees it can ask for that.
  if (view.planned) memory_.shared_status.put(view);
}

std::optional<Approvals> Reconciler::approvals(bool has_lock) {
  if (setup_.settings.mode != Mode::kApprove) return std::nullopt;
  return Approvals(platform_.state_store(), journal_, has_lock, std::llround(clock_.now()));
}

service::Source Reconciler::observe(const Policy& policy, Stabilizer& stabilizer, const state::MoveLog& moves,
                                    const std::optional<Approvals>& approvals) {
  return {setup_.connection, policy, [this, &stabilizer, &moves, &approvals](Cluster& cluster) {
            stabilizer.smooth(setup_.settings.damping, cluster);
            moves.hold(cluster);
            if (approvals) approvals->protect_rejected(cluster);
          }};
}

Plan Reconciler::plan(service::Source source, const Policy& given, Stabilizer& stabilizer,
                      std::optional<Approvals>& approvals) {
  if (const std::optional<HeldPlan>& held = approvals ? approvals->held() : std::nullopt) {
    source.fetch_details(held->steps);
    if (held->balances) stabilizer.resume_balancing();
  }
  std::string held_back;
  Policy policy = stabilizer.restrain(setup_.settings.damping, PlanningContext(source.cluster(), given),
                                      clock_.now(), held_back);
  if (approvals) approvals->restrict(source.cluster(), policy);
  service::Proposal proposal = service::propose(std::move(source), policy, setup_.planner);
  Approvals::Review review =
      approvals ? approvals->review(proposal, stabilizer.is_balancing()) : Approvals::Review{};
  if (review.is_new) {
    new_held_plan_ = review.held;
    log_(Level::kInfo, "a plan waits for approval",
         {{"id", review.held->id}, {"plan", review.held->headline}});
  }

  View& view = memory_.view;
  for (const std::string& note : proposal.cluster.notes) {
    if (!view.planned || std::ranges::count(view.planned->cluster.notes, note) == 0) log_(Level::kInfo, note);
  }
  view.held =
      join(words_in(held_back + "\n" + (approvals ? approvals->rejections_in_words() : ""), "\n"), " ");
  view.held_plan = review.held;
  view.planned = std::make_shared<const service::Proposal>(std::move(proposal));
  view.planned_at = std::llround(clock_.wall());
  ++view.plan_version;
  memory_.shared_status.put(view);
  return std::move(review.unasked);
}

RunReport Reconciler::attempt() {
  const View& view = memory_.view;
  settle_role();
  Stabilizer& stabilizer = memory_.stabilizer;
  const Policy given = setup_.policy_at(std::llround(clock_.wall()));
  stabilizer.next_round();
  state::MoveLog moves(platform_.state_store(), std::llround(clock_.now()));
  std::optional<Approvals> approving = approvals(execution_ != nullptr);
  if (approving) approving->take_rejection(given.cooldown > 0 ? given.cooldown : kUsualCooldown);
  service::Source source = observe(given, stabilizer, moves, approving);
  if (const std::string note = brake(source.cluster()); !note.empty())
    return {.cluster = source.cluster().name, .shortfall = note};
  Plan unasked = plan(std::move(source), given, stabilizer, approving);
  const std::shared_ptr<const service::Proposal> proposal = view.planned;
  const Plan& made = proposal->plan;
  plan_changes_in_ = made.next_change;
  log_(made.actions.empty() ? Level::kDebug : Level::kInfo, "planned",
       {{"actions", std::int64_t{std::ssize(made.actions)}},
        {"moves", made.moves()},
        {"findings", std::int64_t{std::ssize(made.findings)}}});
  RunReport report{.cluster = proposal->cluster.name};
  if (view.role != Role::kActing || host_.interrupted()) return report;
  const PlanningContext context = proposal->context();
  moves.end_drains([&](const std::string& name) {
    const auto node = proposal->cluster.find_node(name);
    return !node || !context.role(*node).drained;
  });
  moves.save();
  // A pause may have come while the round was observing and planning.
  if (!made.actions.empty() && restraint()) return report;
  if (!made.actions.empty())
    report = approving ? act_with_approval(*approving, std::move(unasked))
                       : act(*proposal, service::Approver::kAutoMode);
  memory_.brake.count(report, moves);
  if (!made.cut_short && report.shortfall.empty() && !view.held_plan) stabilizer.rest();
  return report;
}

void Reconciler::refresh() {
  if (plan_changes_in_ == 0) return;
  try {
    Stabilizer stabilizer = memory_.stabilizer;
    const Policy given = setup_.policy_at(std::llround(clock_.wall()));
    const state::MoveLog moves(platform_.state_store(), std::llround(clock_.now()));
    std::optional<Approvals> showing = approvals(false);
    plan(observe(given, stabilizer, moves, showing), given, stabilizer, showing);
  } catch (const std::exception& error) {
    log_(Level::kWarning, "the page shows the cluster as it was before the run", {{"cause", error.what()}});
  }
}

RunReport Reconciler::act_with_approval(Approvals& approvals, Plan unasked) {
  View& view = memory_.view;
  const std::shared_ptr<const service::Proposal> shown = view.planned;
  RunReport report{.cluster = shown->cluster.name};
  const std::optional<Decision> decision = view.held_plan ? view.held_plan->decision : std::nullopt;
  if (decision && decision->verdict == Verdict::kApproved) {
    log_(Level::kInfo, "carrying out the approved plan", {{"id", decision->plan}, {"by", decision->by}});
    // What keeps the moves from starting must not use up the approval.
    static_cast<void>(platform::prepare_moves(platform_, shown->cluster, shown->plan));
    approvals.spend_approval();
    report = act(*shown, service::Approver::kDecision);
    view.held_plan.reset();
    plan_changes_in_ = 0;
  } else if (!unasked.actions.empty()) {
    report = view.held_plan
                 ? act({shown->cluster, shown->policy, std::move(unasked)}, service::Approver::kAutoMode)
                 : act(*shown, service::Approver::kAutoMode);
  }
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

RunReport Reconciler::act(const service::Proposal& proposal, service::Approver approver) {
  log_(Level::kDebug, platform::prepare_moves(platform_, proposal.cluster, proposal.plan));
  View& view = memory_.view;
  const std::vector<Entry> earlier = journal_.latest(1);
  const std::int64_t last_entry = earlier.empty() ? 0 : earlier.back().id;
  double looked_at = clock_.now();
  double shown_at = looked_at - kProgressLooks;
  bool restrained = false;
  const auto must_stop = [&] {
    memory_.orders.serve([this](const Order& order) { return obey(order); });
    if (setup_.is_watched && clock_.now() - shown_at >= kProgressLooks) {
      shown_at = clock_.now();
      show_progress(proposal, last_entry);
    }
    if (!restrained && clock_.now() - looked_at >= kPauseLooks) {
      looked_at = clock_.now();
      tend();
      try {
        if (auto cause = restraint()) {
          restrained = true;
          std::tie(view.role, view.why) = std::move(*cause);
        }
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
        // The run meets the same outage, and rides it out.
      }
    }
    return restrained || host_.interrupted();
  };
  is_running_ = true;
  // It does not plan again by itself, since the next round does, on smoothed figures.
  RunReport report =
      execution_->execute(proposal, approval_of(proposal, approver), {.interrupted = must_stop});
  is_running_ = false;
  view.progress.reset();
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
  memory_.orders.serve([this](const Order& order) { return obey(order); });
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
  show_history();
  view.energy = energy_accounts(journal_.power_changes(), std::llround(clock_.now()));
}

}  // namespace evenkeel::daemon
