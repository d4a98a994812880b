#include "planner/problem/aims.h"
#include "planner/steps/round.h"
#include "search/descent.h"
#include "search/polish.h"
#include "search/repair.h"

namespace evenkeel::planner {
namespace {

/// Returns the fewest items that must leave a bin to bring one dimension down to its high mark.
std::int64_t fewest_departures(const search::Placement& placement, std::size_t axis, Bin bin) {
  std::vector<Amount> demands;
  for (const Item item : placement.items_in(bin)) demands.push_back(placement.demand(item)[axis]);
  std::ranges::sort(demands, std::greater{});
  const search::Cell cell = placement.loads().cell(axis, bin);
  Amount excess = cell.load - cell.high;
  std::size_t count = 0;
  for (; count < demands.size() && excess > 0; ++count) excess -= demands[count];
  return static_cast<std::int64_t>(count);
}

void aim_at_relief(const ProblemMapping& mapping, search::Placement& placement, Bin bin,
                   search::Targets targets) {
  for (std::size_t axis = 0; axis < mapping.axes().size(); ++axis) {
    if (!mapping.axes()[axis].limited) continue;
    penalise_axis(mapping, placement, axis, targets);
    targets.dimensions[axis].high[bin] = ceiling_of(mapping, axis, bin, Ceiling::kMaxLoad);
  }
  placement.loads().set_targets(std::move(targets));
}

}  // namespace

void relieve_node(Round& round) {
  const ProblemMapping& mapping = round.mapping;
  const auto node = mapping.context().relieved();
  if (!node) return;
  const Bin bin = mapping.bin(*node);
  const BinRange pool = mapping.pools()[mapping.context().role(*node).pool.value_or(0)].all;
  search::Placement& placement = round.placement();

  // Letting the other nodes overfill during the search finds the moves that make way on them.
  aim_at_relief(mapping, placement, bin, overfillable(mapping, placement, Ceiling::kMaxLoad));
  round.fewest_moves = 0;
  for (std::size_t axis = 0; axis < mapping.axes().size(); ++axis) {
    round.fewest_moves = std::max(round.fewest_moves, fewest_departures(placement, axis, bin));
  }

  const search::Work work = round.scaled(30 * search::kMillion);
  const search::Placement::Mark mark = placement.mark();
  const std::int64_t moves_before = placement.cost().moves;
  search::Repair repair(round.search);
  const search::RepairGoal goal{.bins = pool, .patience = work / 4};
  const bool reached = repair.run(goal);
  if (reached) repair.shorten(goal, moves_before + round.fewest_moves, work);
  if (!reached || placement.cost().moves > round.max_moves) {
    placement.rollback(mark);
    aim_at_relief(mapping, placement, bin, capped(mapping, Ceiling::kMaxLoad));
    round.open_ended = true;
    round.over_budget = round.over_budget || reached;
    if (search::descend(round.search, {{pool}, round.max_moves, search::kWholeBin / 200, work})) {
      round.over_budget = true;
    }
  }
  search::polish(round.search, pool, work / 4);
}

}  // namespace evenkeel::planner
