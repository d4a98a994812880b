#include "search/packing/packing.h"
#include "search/packing/shapes.h"

namespace evenkeel::search {
namespace {

/// Returns the moves that would be saved if the contents of `bin` were in `home`.
std::int64_t at_home_in(const Placement& placement, Bin bin, Bin home) {
  std::int64_t moves = 0;
  for (const Item item : placement.items_in(bin)) {
    if (placement.spec(item).origin == home) moves += placement.spec(item).moves;
  }
  return moves;
}

bool swap_contents(Search& search, Bin a, Bin b) {
  Placement& placement = search.placement;
  const Placement::Mark mark = placement.mark();
  const Cost before = placement.cost();
  const bool was_shut = placement.is_shut(b);
  std::vector<Move> moves;
  for (const Item item : placement.items_in(a)) moves.push_back({item, b});
  for (const Item item : placement.items_in(b)) moves.push_back({item, a});
  search.spend(3 * kWorkPerStep * std::ssize(moves));

  placement.set_shut(b, false);
  const bool legal = placement.move_together(moves);
  const Cost change = placement.cost() - before;
  if (legal && change.keeps_rules() && change.load <= 0 && change.moves < 0) {
    placement.set_shut(a, was_shut);
    return true;
  }
  placement.rollback(mark);
  placement.set_shut(b, was_shut);
  return false;
}

bool is_smaller(const Placement& placement, Bin bin, Bin than) {
  for (std::size_t d = 0; d < placement.problem().dimensions; ++d) {
    if (limit_of(placement, d, bin) < limit_of(placement, d, than)) return true;
  }
  return false;
}

bool relabel_bin(Search& search, const PackGoal& goal, Bin bin, bool may_shrink) {
  const Placement& placement = search.placement;
  const std::int64_t staying = at_home_in(placement, bin, bin);
  search.spend(8 * std::ssize(placement.items_in(bin)));
  // If a swap of two bins saves moves, one of them holds more arrivals than items of its own, so the search
  // need only start from such bins.
  const auto is_arrival = [&](Item item) { return placement.spec(item).origin != bin; };
  if (std::ranges::count_if(placement.items_in(bin), is_arrival) <= staying) return false;
  const auto gains = [&](Bin other) {
    if (other == bin || !goal.open.contains(other)) return false;
    if (placement.is_shut(other) && (goal.pinned[bin] || (!may_shrink && is_smaller(placement, other, bin))))
      return false;
    if (placement.is_shut(other) && !goal.prices.empty() && goal.prices[other] > goal.prices[bin])
      return false;
    return at_home_in(placement, bin, other) + at_home_in(placement, other, bin) >
           staying + at_home_in(placement, other, other);
  };
  return std::ranges::any_of(std::vector(placement.items_in(bin)), [&](Item item) {
    const Bin origin = placement.spec(item).origin;
    return gains(origin) && swap_contents(search, bin, origin);
  });
}

}  // namespace

void relabel(Search& search, const PackGoal& goal, bool may_shrink) {
  for (bool progress = true; progress;) {
    progress = false;
    for (Bin bin = goal.open.first; bin < goal.open.last; ++bin)
      progress = relabel_bin(search, goal, bin, may_shrink) || progress;
  }
}

}  // namespace evenkeel::search
