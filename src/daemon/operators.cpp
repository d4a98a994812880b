// The parts of the reconciler that listen to operators and show them a run.
#include <fmt/core.h>

#include <cmath>

#include "daemon/reconciler.h"
#include "io/time.h"
#include "service/pause.h"

namespace evenkeel::daemon {
namespace {

constexpr std::int64_t kShownHistory = 200;
/// Seconds between two looks at the state store.
constexpr double kNewsLooks = 2;

std::string news_of(bool is_paused, const HeldPlan* held) {
  return fmt::format("{} {} {}", is_paused, held == nullptr ? "" : held->id,
                     held != nullptr && held->decision);
}

}  // namespace

bool Reconciler::has_news() {
  const View& view = memory_.view;
  if (std::exchange(is_ordered_, false)) return true;
  if (view.mode == Mode::kObserve || !view.planned || !view.error.empty() || clock_.now() < news_due_)
    return false;
  news_due_ = clock_.now() + kNewsLooks;
  try {
    const std::optional<HeldPlan> held = view.mode == Mode::kApprove
                                             ? service::read_approval_notes(platform_.state_store()).held
                                             : std::nullopt;
    const std::string news = news_of(!service::pause_note(platform_).empty(), held ? &*held : nullptr);
    // A copy that cannot show the held plan would otherwise find the same news after every round.
    return std::exchange(last_news_, news) != news &&
           news != news_of(view.role == Role::kPaused, view.held_plan.get());
  } catch (const InputError& error) {
    log_(Level::kDebug, error.what());
    return false;
  }
}

bool Reconciler::obey(const Order& order) {
  View& view = memory_.view;
  const std::int64_t now = std::llround(clock_.wall());
  if (order.kind == OrderKind::kPause) {
    service::pause(platform_, fmt::format("Paused at {} by {}.", io::utc_time(now), order.by));
  } else if (order.kind == OrderKind::kResume) {
    service::resume(platform_, std::llround(clock_.now()));
  } else {
    const Decision decision{order.plan,
                            order.kind == OrderKind::kApprove ? Verdict::kApproved : Verdict::kRejected,
                            order.by, now};
    if (view.mode != Mode::kApprove || !service::decide(platform_.state_store(), decision)) return false;
    if (view.held_plan && view.held_plan->id == order.plan) {
      HeldPlan decided = *view.held_plan;
      decided.decision = decision;
      view.held_plan = std::make_shared<const HeldPlan>(std::move(decided));
    }
  }
  log_(Level::kInfo, fmt::format("told to {}", name_of(order.kind)), {{"by", order.by}});
  is_ordered_ = true;
  memory_.shared_status.put(view);
  return true;
}

void Reconciler::show_history() {
  View& view = memory_.view;
  view.history = journal_.latest(kShownHistory);
  view.decisions = journal_.decisions(kShownHistory);
  ++view.history_version;
}

void Reconciler::show_progress(const service::Proposal& proposal, std::int64_t last_entry) {
  View& view = memory_.view;
  const std::vector<Action>& actions = proposal.plan.actions;
  std::map<std::string, Outcome> outcomes;
  try {
    show_history();
    for (const Entry& entry : journal_.latest(std::ssize(actions))) {
      if (entry.id > last_entry) outcomes[describe(entry.step)] = entry.outcome;
    }
  } catch (const InputError& error) {
    log_(Level::kDebug, error.what());
  }
  if (&proposal == view.planned.get()) {
    auto& progress = view.progress.emplace();
    for (const Action& action : actions | std::views::take(kMostShownActions)) {
      const auto outcome = outcomes.find(describe(step_of(proposal.cluster, action)));
      progress.push_back(outcome == outcomes.end() ? std::nullopt : std::optional(outcome->second));
    }
  }
  memory_.shared_status.put(view);
}

}  // namespace evenkeel::daemon
