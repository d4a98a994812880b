#include "daemon/approvals.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "daemon/usefulness.h"
#include "io/time.h"
#include "planner/questions/fates.h"
#include "report/views.h"

namespace evenkeel::daemon {
namespace {

/// A ConfigMap and a file in a cluster file system each hold about a megabyte.
constexpr std::int64_t kMostHeldMoves = 1000;
constexpr std::size_t kMostHeldFindings = 30;

bool wakes_a_node(const Action& action) {
  return action.kind == ActionKind::kPowerOn || action.kind == ActionKind::kGrow ||
         (action.kind == ActionKind::kOpen && action.spare);
}

/// Returns the plan with only the wanted actions, or with none if those are not legal by themselves.
template <typename Wanted>
Plan part_of(const service::Proposal& proposal, Wanted wanted) {
  Plan part = proposal.plan;
  if (std::erase_if(part.actions, std::not_fn(wanted)) == 0) return part;
  std::int32_t wave = 0;
  std::int32_t last = 0;
  for (Action& action : part.actions) {
    wave += std::exchange(last, action.wave) == action.wave ? 0 : 1;
    action.wave = wave;
  }
  if (!part.actions.empty() && !service::validate(proposal.cluster, proposal.policy, part).empty())
    part.actions.clear();
  return part;
}

HeldPlan to_hold(const service::Proposal& proposal, std::int64_t now, bool balances) {
  const Plan& plan = proposal.plan;
  HeldPlan held{.cluster = proposal.cluster.name,
                .since = now,
                .headline = report::plan_view(proposal.context(), plan).title,
                .cut_short = plan.cut_short,
                .balances = balances};
  for (const Action& action : plan.actions) held.steps.push_back(step_of(proposal.cluster, action));
  for (const Finding& finding : plan.findings | std::views::take(kMostHeldFindings)) {
    held.findings.push_back({by_owner(proposal.cluster, finding.subject, finding.mentions),
                             by_owner(proposal.cluster, finding.message, finding.mentions)});
  }
  return held;
}

/// Returns the held plan on the proposal's cluster. If it must give way, returns nothing and says why.
std::optional<Plan> held_plan_on(const service::Proposal& proposal, const HeldPlan& held, const Plan& fresh,
                                 std::string& why) {
  Resolved resolved = resolve(proposal.cluster, held.steps);
  Plan& plan = resolved.plan;
  plan.findings = held.findings;
  plan.cut_short = held.cut_short;
  plan.next_change = fresh.next_change;
  if (resolved.problems.empty())
    resolved.problems = service::validate(proposal.cluster, proposal.policy, plan);
  if (!resolved.problems.empty()) {
    why = "the cluster had changed: " + resolved.problems.front().second;
    return std::nullopt;
  }
  const PlanningContext context = proposal.context();
  if (!is_still_useful(context, plan, fresh)) {
    why = "it was no longer useful";
    return std::nullopt;
  }
  plan.waiting = planner::fates_after(plan, context);
  return std::move(plan);
}

}  // namespace

Approvals::Approvals(state::StateStore& store, state::Journal& journal, bool has_lock, std::int64_t now)
    : store_(store),
      journal_(journal),
      has_lock_(has_lock),
      now_(now),
      notes_(service::read_approval_notes(store)) {
  std::erase_if(notes_.rejected, [&](const auto& entry) { return entry.second <= now; });
}

void Approvals::take_rejection(std::int64_t cooldown) {
  const std::optional<HeldPlan>& held = notes_.held;
  if (!has_lock_ || !held || !held->decision || held->decision->verdict != Verdict::kRejected) return;
  for (const Step& step : held->steps) notes_.rejected[service::rejection_key(step)] = now_ + cooldown;
  release("not proposed again for " + duration_text(static_cast<double>(cooldown)));
}

void Approvals::protect_rejected(Cluster& cluster) const {
  if (notes_.rejected.empty()) return;
  // To a person, moving another replica off the same node is the same proposal.
  const auto kind_of = [&](const Workload& own) {
    const std::string& owner = cluster.profiles[own.profile].owner;
    return std::pair<std::string_view, std::optional<NodeId>>{owner.empty() ? own.name : owner, own.node};
  };
  std::map<std::pair<std::string_view, std::optional<NodeId>>, std::int64_t> ends;
  for (const Workload& own : cluster.workloads) {
    if (const auto end = notes_.rejected.find(service::rejection_key({.workload = own.name}));
        end != notes_.rejected.end() && own.node)
      ends[kind_of(own)] = end->second;
  }
  std::map<std::int64_t, std::vector<std::string>> by_end;
  for (const Workload& own : cluster.workloads) {
    if (const auto end = ends.find(kind_of(own)); end != ends.end()) by_end[end->second].push_back(own.name);
  }
  for (const auto& [end, workloads] : by_end)
    protect(
        cluster, workloads,
        {ProtectionKind::kNever, "such a move was rejected, and is not proposed until " + io::utc_time(end)});
}

void Approvals::restrict(const Cluster& cluster, Policy& policy) const {
  policy.max_moves = std::min(policy.max_moves, kMostHeldMoves);
  if (notes_.rejected.empty() || policy.pools.empty()) return;
  Policy::Approved& allowed = policy.approved.emplace();
  for (const Node& node : cluster.nodes) {
    if (!notes_.rejected.contains(service::rejection_key({.kind = ActionKind::kClose, .node = node.name})))
      allowed.closing.push_back(node.name);
    if (!notes_.rejected.contains(service::rejection_key({.kind = ActionKind::kPowerOff, .node = node.name})))
      allowed.stopping.push_back(node.name);
  }
}

std::string Approvals::rejections_in_words() const {
  if (notes_.rejected.empty()) return {};
  return fmt::format("What was rejected is not proposed again until {}.",
                     io::utc_time(std::ranges::max(notes_.rejected | std::views::values)));
}

Approvals::Review Approvals::review(service::Proposal& proposal, bool balances) {
  const Cluster& cluster = proposal.cluster;
  const bool work_waits =
      std::ranges::any_of(cluster.workloads, [](const Workload& own) { return !own.node; });
  const auto goes_unasked = [&](const Action& action) { return work_waits && wakes_a_node(action); };
  Review review{.unasked = part_of(proposal, goes_unasked)};
  const Plan asked = part_of(proposal, [&](const Action& action) {
    return !goes_unasked(action) &&
           !notes_.rejected.contains(service::rejection_key(step_of(cluster, action)));
  });
  if (const std::optional<HeldPlan>& held = notes_.held) {
    std::string why;
    if (std::optional<Plan> kept = held_plan_on(proposal, *held, asked, why)) {
      proposal.plan = std::move(*kept);
      review.held = std::make_shared<const HeldPlan>(*held);
      return review;
    }
    if (has_lock_) release("not run, because " + why);
  }
  proposal.plan = asked.actions.empty() ? review.unasked : asked;
  if (asked.actions.empty() || !has_lock_) return review;
  HeldPlan& held = notes_.held.emplace(to_hold(proposal, now_, balances));
  service::hold_plan(store_, held);
  review.held = std::make_shared<const HeldPlan>(held);
  review.is_new = true;
  return review;
}

void Approvals::spend_approval() { release("started"); }

void Approvals::release(const std::string& note) {
  // Someone may have decided since the round began.
  const std::optional<HeldPlan> held = service::read_approval_notes(store_).held;
  if (held && held->decision) {
    Decision decision = *held->decision;
    decision.cluster = held->cluster;
    decision.note = fmt::format("{}, {}", count_of(std::ssize(held->steps), "action"), note);
    journal_.log_decision(decision);
  }
  service::release_plan(store_, notes_.rejected);
  notes_.held.reset();
}

}  // namespace evenkeel::daemon
