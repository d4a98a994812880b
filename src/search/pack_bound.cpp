#include <numeric>

#include "search/packing.h"

namespace evenkeel::search {
namespace {

__extension__ using Wide = __int128;

/// Returns what a bin can hold beyond its fixed load.
Amount room_in(const Placement& placement, const PackGoal& goal, std::size_t dimension, Bin bin) {
  const Amount at_start = placement.start_load(dimension, bin);
  const Amount most =
      goal.open.contains(bin) ? std::max(limit_of(placement, dimension, bin), at_start) : at_start;
  // A drain may have filled the bin past its limit.
  return std::max(most, placement.loads().load(dimension, bin)) - placement.fixed_load(dimension, bin);
}

/// Counts the bins that the items' total demand needs, if the pinned and then the largest bins are used.
std::int64_t bound_by_volume(const Placement& placement, const PackGoal& goal, const std::vector<Item>& items,
                             std::size_t dimension) {
  Wide homeless = 0;
  for (const Item item : items) homeless += placement.demand(item)[dimension];
  std::int64_t needed = 0;
  std::vector<Amount> rooms;
  for (Bin bin = goal.all.first; bin < goal.all.last; ++bin) {
    const Amount room = room_in(placement, goal, dimension, bin);
    if (goal.pinned[bin]) {
      homeless -= room;
      ++needed;
    } else {
      rooms.push_back(room);
    }
  }
  std::ranges::sort(rooms, std::greater{});
  for (std::size_t i = 0; i < rooms.size() && homeless > 0; ++i, ++needed) homeless -= rooms[i];
  return needed;
}

/// Finds a set of items of which no two fit into one bin. Each of them needs a bin of its own.
std::int64_t bound_by_conflict(const Placement& placement, const PackGoal& goal, std::vector<Item> items) {
  constexpr std::size_t kMostItems = 1000;
  const std::size_t dimensions = placement.problem().dimensions;
  std::vector<Amount> roomiest(dimensions, 1);
  for (std::size_t d = 0; d < dimensions; ++d) {
    for (Bin bin = goal.all.first; bin < goal.all.last; ++bin) {
      roomiest[d] = std::max(roomiest[d], room_in(placement, goal, d, bin));
    }
  }
  const auto conflict = [&](Item a, Item b) {
    for (std::size_t d = 0; d < dimensions; ++d) {
      if (placement.demand(a)[d] + placement.demand(b)[d] > roomiest[d]) return true;
    }
    return false;
  };
  // Two items conflict only if one takes over half a bin, so those are the ones to keep.
  if (items.size() > kMostItems) std::erase_if(items, [&](Item item) { return !conflict(item, item); });
  items.resize(std::min(items.size(), kMostItems));
  std::vector<std::pair<std::int64_t, Item>> by_degree;
  for (const Item item : items) {
    by_degree.emplace_back(-std::ranges::count_if(items, [&](Item other) { return conflict(item, other); }),
                           item);
  }
  std::ranges::sort(by_degree);
  std::vector<Item> clique;
  for (const auto& ranked : by_degree) {
    const Item item = ranked.second;
    if (std::ranges::all_of(clique, [&](Item other) { return conflict(item, other); }))
      clique.push_back(item);
  }
  return std::ssize(clique);
}

}  // namespace

Amount limit_of(const Placement& placement, std::size_t dimension, Bin bin) {
  const Cell cell = placement.loads().cell(dimension, bin);
  return std::min(cell.cap, cell.high);
}

std::int64_t bound_bins(const Placement& placement, const PackGoal& goal) {
  std::vector<Item> items;
  for (Bin bin = goal.all.first; bin < goal.all.last; ++bin) {
    items.insert(items.end(), placement.items_in(bin).begin(), placement.items_in(bin).end());
  }
  std::int64_t bound =
      std::max<std::int64_t>(items.empty() ? 0 : 1, bound_by_conflict(placement, goal, items));
  for (std::size_t d = 0; d < placement.problem().dimensions; ++d) {
    bound = std::max(bound, bound_by_volume(placement, goal, items, d));
  }
  return bound;
}

std::int64_t bound_moves(const Placement& placement, const PackGoal& goal, std::size_t empty) {
  const std::vector<std::int64_t> residents = placement.problem().residents();
  std::vector<std::int64_t> costs;
  for (Bin bin = goal.all.first; bin < goal.all.last; ++bin) {
    if (!goal.pinned[bin]) costs.push_back(residents[bin]);
  }
  std::ranges::sort(costs);
  costs.resize(std::min(empty, costs.size()));
  return std::accumulate(costs.begin(), costs.end(), std::int64_t{0});
}

}  // namespace evenkeel::search
