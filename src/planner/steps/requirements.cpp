#include <tuple>

#include "planner/constraints/terms.h"
#include "planner/problem/aims.h"
#include "planner/steps/round.h"
#include "search/polish.h"
#include "search/reinsertion.h"
#include "search/requirements.h"

namespace evenkeel::planner {
namespace {

using search::kMillion;
using search::kNoBin;

/// Returns a goal for each pool that has items with an unmet requirement of this weight. Large items go
/// first, while there is room, and waiting work goes by priority before that. Where any member's move would
/// mend a rule, the cheapest member goes first.
std::vector<search::RequirementGoal> goals_for(Round& round, std::int64_t weight) {
  const ProblemMapping& mapping = round.mapping;
  const search::Placement& placement = round.placement();
  std::vector<std::tuple<std::int64_t, std::int64_t, Item>> ranked;
  for (Item item = 0; item < mapping.problem().items.size(); ++item) {
    const search::ItemSpec& spec = placement.spec(item);
    if (!spec.movable || placement.unmet_of(item) != weight) continue;
    if (weight == kMendWeight) {
      ranked.emplace_back(placement.bin_of(item) == spec.origin ? spec.moves : 0, spec.disruption, item);
    } else {
      const bool waiting = spec.origin == kNoBin;
      ranked.emplace_back(waiting ? -std::int64_t{mapping.profile(item).priority} : 0,
                          -bulk_of(mapping, item, waiting ? 0 : spec.origin), item);
    }
  }
  std::ranges::sort(ranked);

  std::vector<search::RequirementGoal> goals;
  for (const PoolBins& pool : mapping.pools()) {
    search::RequirementGoal goal{.bins = pool.all, .weight = weight, .max_moves = round.max_moves};
    for (const auto& entry : ranked) {
      const Bin at = placement.bin_of(std::get<Item>(entry));
      if (at == kNoBin || pool.all.contains(at)) goal.items.push_back(std::get<Item>(entry));
    }
    goal.work = round.scaled(std::min(200 * kMillion, 10 * kMillion + 100'000 * round.items_in(pool.all)));
    if (!goal.items.empty()) goals.push_back(std::move(goal));
  }
  return goals;
}

/// Shortens the plan by reinsertion, since the chains and reshuffles that built it are greedy.
void trim(Round& round, const search::RequirementGoal& goal) {
  const search::Placement& placement = round.placement();
  std::int64_t fewest = 0;
  for (const auto& term : placement.terms()) fewest = std::max(fewest, term->bound());
  const search::Allowance allowance(round.search, goal.work / 4);
  search::Reinsertion reinsertion(round.search);
  while (placement.cost().moves > fewest && allowance.remains()) {
    const Bin focus = placement.bin_of(round.search.random.pick(placement.moved()));
    round.search.spend(search::kWorkPerStep);
    if (goal.bins.contains(focus)) reinsertion.improve_around(focus, goal.bins, 3, 6, placement.cost().moves);
  }
  search::polish(round.search, goal.bins, goal.work / 4);
}

bool is_unmet(Round& round, const search::RequirementGoal& goal) {
  return std::ranges::any_of(goal.items,
                             [&](Item item) { return round.placement().unmet_of(item) >= goal.weight; });
}

void meet(Round& round, const search::RequirementGoal& goal, Ceiling ceiling) {
  search::Placement& placement = round.placement();
  const search::Placement::Mark mark = placement.mark();
  round.search.most_parked = search::kUnlimited;
  bool over_budget = search::meet_requirements(round.search, goal);
  if (is_unmet(round, goal) && !over_budget) {
    placement.loads().set_targets(overfillable(round.mapping, placement, ceiling));
    over_budget = search::squeeze_in(round.search, goal);
    aim_at_few_moves(round.mapping, placement, ceiling);
  }
  round.over_budget = round.over_budget || over_budget;
  // Parking a workload on a third node costs an extra move. Drains and repairs may need that. Cap it at what
  // they used, so that balancing adds none.
  round.search.most_parked = round.search.sequence().parked;
  // The plan is not trimmed under the higher ceiling, where a rearrangement could pass --max-load without
  // need.
  if (placement.mark() != mark && ceiling == Ceiling::kMaxLoad) trim(round, goal);
}

void meet_requirements_of(Round& round, std::int64_t weight) {
  const std::vector<search::RequirementGoal> goals = goals_for(round, weight);
  if (goals.empty()) return;
  for (const Ceiling ceiling : {Ceiling::kMaxLoad, Ceiling::kCapacity}) {
    aim_at_few_moves(round.mapping, round.placement(), ceiling);
    for (const search::RequirementGoal& goal : goals) {
      // The higher ceiling is only for requirements that have no other way. It is not used to save moves when
      // the budget is what stood in the way.
      if (is_unmet(round, goal) && (ceiling == Ceiling::kMaxLoad || !round.over_budget))
        meet(round, goal, ceiling);
    }
  }
}

}  // namespace

void drain_nodes(Round& round) {
  round.max_moves = search::kUnlimited;
  meet_requirements_of(round, kDrainWeight);
  round.drain_moves = round.placement().cost().moves + round.search.most_parked;
  round.max_moves = round.drain_moves + round.policy().max_moves;
}

void mend_rules(Round& round) { meet_requirements_of(round, kMendWeight); }

void make_room(Round& round) {
  meet_requirements_of(round, kRoomWeight);
  round.max_moves = round.drain_moves + round.policy().max_moves - round.search.most_parked;
}

}  // namespace evenkeel::planner
