#include <set>
#include <tuple>

#include "planner/constraints/terms.h"
#include "planner/problem/aims.h"
#include "planner/problem/ruled_items.h"
#include "planner/steps/round.h"
#include "search/packing/seating.h"
#include "search/polish.h"
#include "search/reinsertion.h"
#include "search/requirements.h"

namespace evenkeel::planner {
namespace {

using search::kMillion;
using search::kNoBin;

/// Returns a goal for each pool that has items with an unmet requirement of this weight. Large items go
/// first, while there is room. Where any member's move would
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
      ranked.emplace_back(0, -bulk_of(mapping, item, spec.origin == kNoBin ? 0 : spec.origin), item);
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

void meet_all(Round& round, const std::vector<search::RequirementGoal>& goals) {
  for (const Ceiling ceiling : {Ceiling::kMaxLoad, Ceiling::kCapacity}) {
    for (const search::RequirementGoal& goal : goals) {
      // The higher ceiling is only for requirements that have no other way. It is not used to save moves when
      // the budget is what stood in the way.
      if (!is_unmet(round, goal) || (ceiling == Ceiling::kCapacity && round.over_budget)) continue;
      aim_at_few_moves(round.mapping, round.placement(), ceiling);
      meet(round, goal, ceiling);
    }
  }
}

std::int64_t count_unseated(Round& round, const std::vector<Item>& items) {
  return std::ranges::count_if(items, [&](Item item) { return round.placement().bin_of(item) == kNoBin; });
}

void seat_by_chains(Round& round, search::RequirementGoal goal, search::Work work) {
  goal.work = work;
  aim_at_few_moves(round.mapping, round.placement(), Ceiling::kMaxLoad);
  search::meet_requirements(round.search, goal);
}

/// Searches for room for all of a pool's waiting items at once. Returns false if they are too few for that.
bool seat_together(Round& round, search::RequirementGoal goal) {
  // Up to this many, chains do as well, and they also compare how much the moves disturb.
  constexpr std::int64_t kFewWaiting = 3;
  search::Placement& placement = round.placement();
  if (std::ssize(goal.items) <= kFewWaiting || count_unseated(round, goal.items) == 0) return false;
  const search::Targets targets = overfillable(round.mapping, placement, Ceiling::kMaxLoad);
  placement.loads().set_targets(targets);
  std::erase_if(goal.items, [&](Item item) {
    const Bin at = placement.bin_of(item);
    return at == kNoBin ? !search::could_ever_fit(placement, item, goal.bins) : !goal.bins.contains(at);
  });
  const std::int64_t all = std::ssize(goal.items);
  const std::int64_t unseated = count_unseated(round, goal.items);
  if (unseated == 0 || all <= kFewWaiting) return false;

  const auto work_for = [&](std::int64_t items) {
    return round.scaled(
        std::min<search::Work>(800 * kMillion, 18'000 * items * std::max<std::int64_t>(items, 25)));
  };
  search::SeatingGoal seating{.bins = goal.bins,
                              .items = goal.items,
                              .ruled = ruled_items(round.mapping, placement.terms()),
                              .max_moves = goal.max_moves};
  // If most have found room, the rest may too once those are placed better.
  if (2 * unseated <= all) {
    seating.without_moves = true;
    seating.work = work_for(all) / 2;
    search::seat(round.search, seating);
  }
  const std::int64_t left = count_unseated(round, goal.items);
  if (left == 0) return true;
  if (left <= kFewWaiting) seat_by_chains(round, goal, goal.work / 8);
  seating.without_moves = false;
  seating.work = work_for(left);
  placement.loads().set_targets(targets);
  search::seat(round.search, seating);
  return true;
}

/// Seats waiting work of one priority: first where there is room, in any pool, and then by making room.
void seat_alike(Round& round, std::vector<search::RequirementGoal> goals) {
  aim_at_few_moves(round.mapping, round.placement(), Ceiling::kMaxLoad);
  for (search::RequirementGoal plain : goals) {
    plain.work = 0;
    search::meet_requirements(round.search, plain);
  }
  for (search::RequirementGoal& goal : goals) {
    const std::int64_t moves = round.placement().cost().moves;
    if (!seat_together(round, goal)) continue;
    // The search has left little for chains and reinsertion to find, but it is blind to disruption.
    goal.work /= 16;
    aim_at_few_moves(round.mapping, round.placement(), Ceiling::kMaxLoad);
    if (round.placement().cost().moves > moves) search::polish(round.search, goal.bins, goal.work);
  }
  meet_all(round, goals);
}

}  // namespace

void drain_nodes(Round& round) {
  round.max_moves = search::kUnlimited;
  meet_all(round, goals_for(round, kDrainWeight));
  round.drain_moves = round.placement().cost().moves + round.search.most_parked;
  round.max_moves = round.drain_moves + round.policy().max_moves;
}

void mend_rules(Round& round) { meet_all(round, goals_for(round, kMendWeight)); }

void make_room(Round& round) {
  const std::vector<search::RequirementGoal> goals = goals_for(round, kRoomWeight);
  const auto priority_of = [&](Item item) { return round.mapping.profile(item).priority; };
  std::set<std::int64_t, std::greater<>> priorities;
  for (const search::RequirementGoal& goal : goals) {
    for (const Item item : goal.items) priorities.insert(priority_of(item));
  }
  for (const std::int64_t priority : priorities) {
    std::vector<search::RequirementGoal> alike = goals;
    for (search::RequirementGoal& goal : alike) {
      std::erase_if(goal.items, [&](Item item) { return priority_of(item) != priority; });
      goal.work /= std::ssize(priorities);
    }
    seat_alike(round, std::move(alike));
  }
  round.max_moves = round.drain_moves + round.policy().max_moves - round.search.most_parked;
}

}  // namespace evenkeel::planner
