#include "search/polish.h"

#include <array>

#include "search/ejection.h"

namespace evenkeel::search {
namespace {

/// Keeps the moves if they are legal and leave the plan better and no longer.
bool keep_if_better(Search& search, std::span<const Move> moves) {
  Placement& placement = search.placement;
  const Placement::Mark mark = placement.mark();
  const Cost before = placement.cost();
  search.spend(4 * kWorkPerStep * std::ssize(moves));
  const bool legal = placement.move_together(moves);
  const Cost after = placement.cost();
  // The load cost may stand for a limit that is passed. It may therefore not rise, even to meet a
  // requirement, unless load only breaks ties.
  const bool no_loss =
      after.moves <= before.moves && (after.load <= before.load || placement.loads().targets().moves_first);
  if (legal && no_loss && placement.better(after, before) && search.acceptable()) return true;
  placement.rollback(mark);
  return false;
}

bool polish_move(Search& search, Ejection& ejection, BinRange bins, Item item) {
  constexpr std::size_t kBinsToCompare = 12;
  const Placement& placement = search.placement;
  const Bin at = placement.bin_of(item);
  const Bin origin = placement.spec(item).origin;
  if (!bins.contains(at) || at == origin) return false;
  const Bin other = ejection.best_bin(item, kBinsToCompare);
  if (other != kNoBin && keep_if_better(search, std::array{Move{item, other}})) return true;
  if (!bins.contains(origin)) return false;
  return std::ranges::any_of(std::vector(placement.items_in(origin)), [&](Item neighbour) {
    const ItemSpec& spec = placement.spec(neighbour);
    return spec.origin == origin && spec.kind != placement.spec(item).kind &&
           keep_if_better(search, std::array{Move{neighbour, at}, Move{item, origin}});
  });
}

}  // namespace

void polish(Search& search, BinRange bins, Work work) {
  const Allowance allowance(search, work);
  Ejection ejection(search, bins);
  for (bool progress = true; progress;) {
    progress = false;
    for (const Item item : std::vector(search.placement.moved())) {
      if (!allowance.remains()) return;
      progress = polish_move(search, ejection, bins, item) || progress;
    }
  }
}

}  // namespace evenkeel::search
