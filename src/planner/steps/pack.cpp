#include "planner/constraints/terms.h"
#include "planner/problem/aims.h"
#include "planner/problem/ruled_items.h"
#include "planner/steps/round.h"
#include "search/packing/packing.h"
#include "search/polish.h"
#include "search/requirements.h"

namespace evenkeel::planner {
namespace {

/// Waiting work that found no room before will take any that the packing has cleared.
void seat_in_cleared_room(Round& round) {
  search::Placement& placement = round.placement();
  search::RequirementGoal goal{.bins = round.mapping.pooled_bins(), .weight = kRoomWeight};
  for (Item item = 0; item < round.mapping.problem().items.size(); ++item) {
    if (placement.bin_of(item) == search::kNoBin && placement.spec(item).movable) goal.items.push_back(item);
  }
  if (goal.items.empty()) return;
  std::ranges::stable_sort(goal.items, std::greater{},
                           [&](Item item) { return round.mapping.profile(item).priority; });
  for (Bin bin = goal.bins.first; bin < goal.bins.last; ++bin) placement.set_shut(bin, false);
  placement.loads().set_targets(capped(round.mapping, Ceiling::kMaxLoad));
  search::meet_requirements(round.search, goal);
}

}  // namespace

std::vector<bool> awaited_bins(const ProblemMapping& mapping, const search::Placement& placement) {
  const NodeSet in_use = nodes_in_use(mapping.cluster(), mapping.positions(placement.bins()));
  std::vector<bool> awaited(mapping.problem().bins);
  for (const Item item : placement.moved()) {
    const Bin bin = placement.bin_of(item);
    if (placement.spec(item).origin == search::kNoBin && !in_use[mapping.node(bin)]) awaited[bin] = true;
  }
  return awaited;
}

std::vector<bool> pinned_bins(const ProblemMapping& mapping) {
  std::vector<bool> pinned(mapping.problem().bins);
  for (Item item = 0; item < mapping.problem().items.size(); ++item) {
    const search::ItemSpec& spec = mapping.problem().items[item];
    if (spec.origin == search::kNoBin || !mapping.profile(item).occupies()) continue;
    if (!spec.movable || mapping.cluster().nodes[mapping.node(spec.origin)].permanent)
      pinned[spec.origin] = true;
  }
  return pinned;
}

std::vector<std::int64_t> bin_prices(const ProblemMapping& mapping) {
  Money dearest = 0;
  for (const Node& node : mapping.cluster().nodes) dearest = std::max(dearest, node.price.value_or(0));
  std::vector<std::int64_t> prices;
  for (Bin bin = 0; bin < mapping.problem().bins; ++bin)
    prices.push_back(mapping.cluster().nodes[mapping.node(bin)].price.value_or(dearest));
  if (std::ranges::count(prices, dearest) == std::ssize(prices)) prices.clear();
  return prices;
}

void pack_nodes(Round& round) {
  const ProblemMapping& mapping = round.mapping;
  if (mapping.context().goal() != Goal::kPack || mapping.context().relieved()) return;
  search::Placement& placement = round.placement();
  placement.loads().set_targets(overfillable(mapping, placement, Ceiling::kMaxLoad));

  search::PackGoal goal{.pinned = pinned_bins(mapping),
                        .ruled = ruled_items(mapping, placement.terms()),
                        .prices = bin_prices(mapping),
                        .max_moves = round.max_moves};
  const std::int64_t all_items = std::max<std::int64_t>(1, round.items_in(mapping.pooled_bins()));
  std::int64_t fewest_nodes = 0;
  round.fewest_moves = 0;
  for (const PoolBins& pool : mapping.pools()) {
    goal.open = pool.balanced;
    goal.all = pool.all;
    goal.work = round.scaled(1500 * search::kMillion) / all_items * round.items_in(pool.all);
    const search::PackResult result =
        goal.prices.empty() ? search::pack(round.search, goal) : search::pack_by_price(round.search, goal);
    search::polish(round.search, pool.balanced, std::min(goal.work / 32, 20'000 * all_items));
    fewest_nodes += result.fewest_bins;
    round.fewest_moves += result.fewest_moves;
    round.over_budget = round.over_budget || result.over_budget;
    round.open_ended = round.open_ended || !result.at_bound;
  }
  seat_in_cleared_room(round);
  round.packed = true;
  // The search also counts a node that only holds room for waiting work, or work that is dormant.
  const Positions end = mapping.positions(placement.bins());
  round.fewest_nodes = std::min(fewest_nodes, count_in_use(mapping.context(), end));
}

}  // namespace evenkeel::planner
