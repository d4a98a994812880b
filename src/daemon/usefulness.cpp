#include "daemon/usefulness.h"

#include <algorithm>
#include <set>

#include "model/questions/prices.h"
#include "model/step.h"

namespace evenkeel::daemon {
namespace {

/// How far a placement is from the goal. Lower is better.
std::int64_t distance_from_goal(const PlanningContext& context, const Positions& positions) {
  if (context.goal() == Goal::kPack) {
    const std::optional<Money> price = bill_for(context, positions).total();
    return price ? *price : count_in_use(context, positions);
  }
  if (context.goal() != Goal::kBalance) return 0;
  const BalancedLoads load = balanced_loads(context, positions);
  Share excess = 0;
  for (const BalanceGroup& pool : context.node_sets()) {
    for (std::size_t at = 0; at < load.size(); ++at) {
      const Share spread =
          extent_of(context.cluster(), load[at], context.balanced()[at].resource, pool.balanced).spread();
      excess += std::max<Share>(0, spread - context.policy().threshold);
    }
  }
  return excess;
}

template <typename Wanted>
std::set<std::string> described(const Cluster& cluster, const Plan& plan, Wanted wanted) {
  std::set<std::string> steps;
  for (const Action& action : plan.actions) {
    if (wanted(action)) steps.insert(describe(step_of(cluster, action)));
  }
  return steps;
}

/// Whether a move of the held plan still drains a node, or has a reason that the fresh plan gives too.
bool serves_a_requirement(const PlanningContext& context, const Plan& held, const Plan& fresh) {
  std::set<std::string_view> reasons;
  for (const Action& action : fresh.actions) reasons.insert(action.reason);
  return std::ranges::any_of(held.actions, [&](const Action& action) {
    return action.kind == ActionKind::kMove &&
           (context.role(action.from).drained || reasons.contains(action.reason));
  });
}

}  // namespace

bool is_still_useful(const PlanningContext& context, const Plan& held, const Plan& fresh) {
  const Cluster& cluster = context.cluster();
  // Only the planner can tell whether a node should still be closed or switched, or a workload evicted.
  const auto is_no_move = [](const Action& action) { return action.kind != ActionKind::kMove; };
  const auto starts_a_drain = [](const Action& action) {
    return action.kind == ActionKind::kClose && !action.spare;
  };
  if (!std::ranges::includes(described(cluster, fresh, is_no_move), described(cluster, held, is_no_move)) ||
      described(cluster, fresh, starts_a_drain) != described(cluster, held, starts_a_drain))
    return false;
  if (held.moves() == 0) return true;
  if (fresh.moves() == 0) return false;

  const std::int64_t now = distance_from_goal(context, positions_of(cluster));
  const std::int64_t held_gain = now - distance_from_goal(context, positions_after(cluster, held));
  const std::int64_t fresh_gain = now - distance_from_goal(context, positions_after(cluster, fresh));
  if (held_gain > 0 && 2 * held_gain >= fresh_gain) return true;
  const std::int64_t noise = context.goal() == Goal::kBalance ? context.policy().threshold : 0;
  return held_gain >= std::min<std::int64_t>(0, fresh_gain) - noise &&
         serves_a_requirement(context, held, fresh);
}

}  // namespace evenkeel::daemon
