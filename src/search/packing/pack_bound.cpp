#include "search/packing/pack_bound.h"

#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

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
std::int64_t bound_by_volume(const Placement& placement, const PackGoal& goal, const Shapes& shapes,
                             std::size_t dimension) {
  Wide homeless = 0;
  for (const Item item : shapes.items()) homeless += placement.demand(item)[dimension];
  std::int64_t needed = 0;
  std::vector<Amount> rooms;
  for (const Bin bin : shapes.bins()) {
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
std::int64_t bound_by_conflict(const Placement& placement, const PackGoal& goal, const Shapes& shapes) {
  constexpr std::size_t kMostItems = 1000;
  std::vector<Item> items = shapes.items();
  const std::size_t dimensions = placement.problem().dimensions;
  std::vector<Amount> roomiest(dimensions, 1);
  for (std::size_t d = 0; d < dimensions; ++d) {
    for (const Bin bin : shapes.bins()) {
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
  if (placement.problem().items.size() > kMostItems)
    std::erase_if(items, [&](Item item) { return !conflict(item, item); });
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

/// A shape or a bin, as far as the programme tells them apart.
struct Row {
  std::vector<bool> label;
  std::vector<Amount> amounts;
  std::int64_t price = 0;
};

/// Groups the rows that have one label and whose amounts agree in their leading bits, with as many bits as
/// leave at most `most` groups. Returns each row's group, or none if even one bit leaves more.
std::vector<std::size_t> group_rows(const std::vector<Row>& rows, std::size_t most) {
  for (const int bits : {63, 8, 7, 6, 5, 4, 3, 2, 1}) {
    std::map<std::tuple<std::vector<bool>, std::vector<Amount>, std::int64_t>, std::size_t> known;
    std::vector<std::size_t> groups;
    for (std::size_t at = 0; at < rows.size() && known.size() <= most; ++at) {
      std::vector<Amount> rounded = rows[at].amounts;
      for (Amount& amount : rounded) {
        const int dropped = std::max(0, 64 - std::countl_zero(static_cast<std::uint64_t>(amount)) - bits);
        amount = amount >> dropped << dropped;
      }
      groups.push_back(known.try_emplace({rows[at].label, std::move(rounded), rows[at].price}, known.size())
                           .first->second);
    }
    if (known.size() <= most) return groups;
  }
  return {};
}

std::vector<Row> rows_of_shapes(const Shapes& shapes) {
  std::vector<Row> rows;
  for (Shapes::Shape shape = 0; shape < shapes.size(); ++shape) {
    rows.push_back({std::vector<bool>(shapes.masks().size()),
                    {shapes.demand(shape).begin(), shapes.demand(shape).end()}});
    rows.back().label[shapes.mask_of(shape)] = true;
  }
  return rows;
}

/// A bin's label has a bit for each mask that it takes, and then one that says whether it is pinned.
std::vector<Row> rows_of_bins(const Placement& placement, const Shapes& shapes, const PackGoal& goal) {
  std::vector<Row> rows;
  for (const Bin bin : shapes.bins()) {
    Row row{.price = goal.prices.empty() ? 1 : goal.prices[bin]};
    for (const std::vector<bool>& mask : shapes.masks()) row.label.push_back(mask[rows.size()]);
    row.label.push_back(goal.pinned[bin]);
    for (const std::size_t d : shapes.dimensions()) row.amounts.push_back(room_in(placement, goal, d, bin));
    rows.push_back(std::move(row));
  }
  // An item may stay where it is or began, whatever its mask says.
  for (Item item = 0; item < shapes.items().size(); ++item) {
    const Item outside = shapes.items()[item];
    for (const Bin bin : {placement.spec(outside).origin, placement.bin_of(outside)}) {
      if (const Bin local = shapes.local(bin); local != kNoBin)
        rows[local].label[shapes.mask_of(shapes.shape_of(item))] = true;
    }
  }
  return rows;
}

}  // namespace

std::optional<Relaxation> relax(Search& search, const Shapes& shapes, const PackGoal& goal, Work work) {
  constexpr std::size_t kMostShapes = 500;
  constexpr std::size_t kMostKinds = 300;
  if (shapes.masks().size() > kMostShapes) return std::nullopt;
  const std::vector<Row> bins = rows_of_bins(search.placement, shapes, goal);
  Relaxation relaxation{.kind_of = group_rows(bins, kMostKinds),
                        .shape_of = group_rows(rows_of_shapes(shapes), kMostShapes)};
  if (relaxation.kind_of.empty() || relaxation.shape_of.empty()) return std::nullopt;

  FleetProblem problem{.may_cut = true};
  std::vector<std::uint32_t> masks;
  for (Shapes::Shape shape = 0; shape < shapes.size(); ++shape) {
    const auto demand = shapes.demand(shape);
    if (relaxation.shape_of[shape] == masks.size()) {
      problem.shapes.push_back({{demand.begin(), demand.end()}});
      masks.push_back(shapes.mask_of(shape));
    }
    std::vector<Amount>& least = problem.shapes[relaxation.shape_of[shape]].demand;
    std::ranges::transform(least, demand, least.begin(), std::ranges::min);
  }
  for (Item item = 0; item < shapes.items().size(); ++item)
    ++problem.shapes[relaxation.shape_of[shapes.shape_of(item)]].count;
  const auto dearest = static_cast<double>(std::ranges::max_element(bins, {}, &Row::price)->price);
  for (Bin bin = 0; bin < bins.size(); ++bin) {
    if (relaxation.kind_of[bin] == problem.kinds.size()) {
      BinKind& kind = problem.kinds.emplace_back(
          BinKind{.room = bins[bin].amounts,
                  .cost = bins[bin].label.back() ? 0.0 : static_cast<double>(bins[bin].price) / dearest});
      for (const std::uint32_t mask : masks) kind.takes.push_back(bins[bin].label[mask]);
    }
    BinKind& kind = problem.kinds[relaxation.kind_of[bin]];
    std::ranges::transform(kind.room, bins[bin].amounts, kind.room.begin(), std::ranges::max);
    ++kind.count;
  }
  // Rounding up to whole bins hides the last percent of a small part's bound.
  const Work limit = std::min(work, 10'000 * std::ssize(bins) * std::ssize(problem.shapes));
  relaxation.fleet = cheapest_fleet(problem, limit, [&] { return search.stopped(); });
  search.spend(relaxation.fleet.work);
  return relaxation;
}

std::int64_t bound_bins(const Placement& placement, const Shapes& shapes, const PackGoal& goal,
                        const std::optional<Relaxation>& relaxation) {
  const std::int64_t pinned = std::ranges::count_if(shapes.bins(), [&](Bin bin) { return goal.pinned[bin]; });
  if (shapes.items().empty()) return pinned;
  std::int64_t bound = std::max<std::int64_t>(1, bound_by_conflict(placement, goal, shapes));
  for (std::size_t d = 0; d < placement.problem().dimensions; ++d)
    bound = std::max(bound, bound_by_volume(placement, goal, shapes, d));
  constexpr double kRoundingMargin = 1e-6;
  const double unpinned = relaxation ? relaxation->fleet.bound : 0;
  return std::max(bound, pinned + static_cast<std::int64_t>(std::ceil(unpinned - kRoundingMargin)));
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
