#include "search/packing/seating.h"

#include <numeric>

#include "search/packing/reshuffle.h"

namespace evenkeel::search {
namespace {

Part part_to_seat(const Placement& placement, const SeatingGoal& goal) {
  Part part{std::vector<Bin>(goal.bins.size()), {}};
  std::iota(part.bins.begin(), part.bins.end(), goal.bins.first);
  for (const Bin bin : part.bins)
    part.items.insert(part.items.end(), placement.items_in(bin).begin(), placement.items_in(bin).end());
  for (const Item item : goal.items) {
    if (placement.bin_of(item) == kNoBin) part.items.push_back(item);
  }
  std::ranges::sort(part.items);
  return part;
}

std::vector<Freedom> freedom_to_seat(const Placement& placement, const Shapes& shapes,
                                     const SeatingGoal& goal) {
  std::vector<bool> optional(placement.problem().items.size());
  for (const Item item : goal.items) optional[item] = true;
  std::vector<Freedom> freedom;
  for (const Item item : shapes.items()) {
    freedom.push_back({.ruled = goal.ruled[item],
                       .held = goal.without_moves && placement.spec(item).origin != kNoBin,
                       .optional = optional[item]});
  }
  return freedom;
}

}  // namespace

void seat(Search& search, const SeatingGoal& goal) {
  constexpr int kAttempts = 4;
  constexpr double kBasePrice = 2.5;
  Placement& placement = search.placement;
  const Placement::Mark mark = placement.mark();
  const Cost before = placement.cost();
  const Shapes shapes(placement, part_to_seat(placement, goal), goal.bins);
  std::vector<Freedom> freedom = freedom_to_seat(placement, shapes, goal);
  const std::vector<Bin> start(placement.bins().begin(), placement.bins().end());
  for (std::int64_t attempt = 0, work = goal.work; attempt < kAttempts; ++attempt, work = goal.work / 4) {
    Layout layout(placement, shapes, freedom);
    Reshuffle reshuffle(search, layout, goal.max_moves - search.most_parked, kBasePrice);
    const std::int64_t enough = goal.without_moves ? before.moves : 0;
    reshuffle.anneal({.work = work * 3 / 4, .hot = 0.25, .cold = 0.1, .overfilling = Overfilling::kToPlace},
                     enough);
    reshuffle.settle(work);
    reshuffle.anneal({.work = work / 4, .hot = 0.1, .cold = 0.05}, enough);
    if (!reshuffle.restore_best()) break;
    layout.commit();
    const Cost after = placement.cost();
    if (after.new_violations > 0 ||
        std::pair(after.unmet, after.moves) >= std::pair(before.unmet, before.moves))
      break;
    if (search.verify()) return;
    if (!hold_stranded(search, shapes, start, freedom)) break;
  }
  placement.rollback(mark);
}

}  // namespace evenkeel::search
