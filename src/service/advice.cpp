#include "service/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "model/names.h"
#include "model/words.h"

namespace evenkeel::service {
namespace {

/// Each trial costs a whole plan, so both their number and the size of the cluster are limited.
constexpr std::size_t kMostTrials = 3;
constexpr std::size_t kMostAdvisedWorkloads = 10'000;

/// How far a placement is from the goal, in the order of importance.
struct Shortfall {
  std::int64_t left_on_drained = 0;
  /// Nodes in use for a packing, and otherwise the widest spread of any group in whole points.
  std::int64_t size = 0;

  auto operator<=>(const Shortfall&) const = default;
};

Shortfall shortfall_of(const PlanningContext& context, const Positions& positions) {
  const Cluster& cluster = context.cluster();
  Shortfall shortfall;
  for (const WorkloadId id : positions.ids()) {
    const std::optional<NodeId>& node = positions[id];
    if (node && context.role(*node).drained && cluster.profile_of(id).occupies()) ++shortfall.left_on_drained;
  }
  if (context.goal() == Goal::kPack) shortfall.size = count_in_use(context, positions);
  if (context.goal() != Goal::kBalance) return shortfall;
  const BalancedLoads load = balanced_loads(context, positions);
  for (const BalanceGroup& group : context.node_sets()) {
    for (std::size_t at = 0; at < load.size(); ++at) {
      const Share spread =
          extent_of(cluster, load[at], context.balanced()[at].resource, group.balanced).spread();
      shortfall.size = std::max(shortfall.size, (spread + kPoint / 2) / kPoint);
    }
  }
  return shortfall;
}

bool meets_goal(const PlanningContext& context, const Positions& positions) {
  if (shortfall_of(context, positions).left_on_drained > 0 || context.goal() == Goal::kPack) return false;
  const BalancedLoads load = balanced_loads(context, positions);
  return context.goal() == Goal::kMend ||
         std::ranges::all_of(context.node_sets(),
                             [&](const BalanceGroup& group) { return is_even(context, group, load); });
}

/// The protections that alone hold some workload, those that hold the most first.
std::vector<ProtectionKind> sole_protections(const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  std::map<ProtectionKind, std::int64_t> held;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const std::optional<NodeId>& node = cluster.workloads[id].node;
    const std::vector<Protection> holds = node ? context.holds(id, *node) : std::vector<Protection>{};
    if (holds.empty() || !has_flag(holds.front().kind)) continue;
    if (std::ranges::count(holds, holds.front().kind, &Protection::kind) == std::ssize(holds))
      ++held[holds.front().kind];
  }
  std::vector<ProtectionKind> kinds;
  for (const auto& entry : held) kinds.push_back(entry.first);
  std::ranges::stable_sort(kinds, std::greater{}, [&](ProtectionKind kind) { return held.at(kind); });
  kinds.resize(std::min(kinds.size(), kMostTrials));
  return kinds;
}

std::string gain_in_words(Goal goal, const Shortfall& before, const Shortfall& after) {
  std::vector<std::string> parts;
  if (before.left_on_drained > 0)
    parts.push_back(
        fmt::format("left on drained nodes {} → {}", before.left_on_drained, after.left_on_drained));
  if (goal != Goal::kMend)
    parts.push_back(
        fmt::format("{} {} → {}", goal == Goal::kPack ? "nodes in use" : "spread", before.size, after.size));
  return join(parts, ", ");
}

}  // namespace

std::string advice_on_protections(const Proposal& proposal, const Planner& planner) {
  const Cluster& cluster = proposal.cluster;
  // A plan that ran out of moves, or that follows a descheduler's policy, is not held back by protections
  // alone.
  if (proposal.plan.cut_short || cluster.descheduling || !proposal.policy.relieve.empty() ||
      cluster.workloads.size() > kMostAdvisedWorkloads) {
    return {};
  }
  const PlanningContext context = proposal.context();
  const Positions end = positions_after(cluster, proposal.plan);
  if (meets_goal(context, end)) return {};
  Shortfall best = shortfall_of(context, end);
  std::string advice;
  for (const ProtectionKind kind : sole_protections(context)) {
    Policy policy = proposal.policy;
    policy.allow.push_back(kind);
    const Plan plan = planner(PlanningContext(cluster, policy));
    const Shortfall reached = shortfall_of(context, positions_after(cluster, plan));
    if (reached >= best) continue;
    best = reached;
    advice =
        fmt::format("With --allow {}: {}, {}.", name_of(kind), count_of(plan.moves(), "move"),
                    gain_in_words(context.goal(), shortfall_of(context, positions_of(cluster)), reached));
  }
  return advice;
}

Proposal propose_with_advice(Source&& source, const Configuration& configuration, const Planner& planner) {
  const bool advises = !source.lacks_details() && !configuration.planning.time_limit;
  Proposal proposal = propose(std::move(source), configuration.policy, planner);
  if (std::string advice = advises ? advice_on_protections(proposal, planner) : ""; !advice.empty())
    proposal.cluster.notes.push_back(std::move(advice));
  return proposal;
}

}  // namespace evenkeel::service
