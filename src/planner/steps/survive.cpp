#include "planner/problem/aims.h"
#include "planner/problem/survival.h"
#include "planner/steps/round.h"

namespace evenkeel::planner {
namespace {

/// Makes the one move that most lowers `lost`, the number of items that node failures would leave without
/// room. Returns false if no move lowers it.
bool improve_survival(Round& round, const Survival& survival, std::int64_t& lost,
                      const search::Allowance& allowance) {
  search::Placement& placement = round.placement();
  search::Move best;
  for (Item item = 0; item < round.mapping.problem().items.size() && allowance.remains() && lost > 0;
       ++item) {
    const Bin from = placement.bin_of(item);
    if (!placement.spec(item).movable || from == search::kNoBin) continue;
    const BinRange pool =
        round.mapping.pools()[round.mapping.context().role(round.mapping.node(from)).pool.value_or(0)].all;
    for (Bin bin = pool.first; bin < pool.last && allowance.remains(); ++bin) {
      const search::Move move{item, bin};
      round.search.spend(search::kWorkPerStep);
      if (bin == from || !placement.permits(item, bin) || !placement.fits(item, bin)) continue;
      const auto delta = placement.probe({&move, 1});
      if (!delta || !delta->keeps_rules() || placement.cost().moves + delta->moves > round.max_moves)
        continue;
      const search::Placement::Mark mark = placement.mark();
      placement.move(item, bin);
      search::Work work = 0;
      const std::int64_t now_lost = survival.losses(placement, work, lost).items;
      round.search.spend(work);
      if (now_lost < lost && round.search.verify()) {
        lost = now_lost;
        best = move;
      }
      placement.rollback(mark);
    }
  }
  if (best.item != search::kNoItem) placement.move(best.item, best.to);
  return best.item != search::kNoItem;
}

}  // namespace

void keep_survivable(Round& round) {
  if (round.policy().survive == Survive::kNone) return;
  round.search.condition = nullptr;
  round.placement().loads().set_targets(capped(round.mapping, Ceiling::kMaxLoad));
  const auto survival =
      std::make_shared<const Survival>(round.mapping, Survival::room_for(round.mapping.context()));
  search::Work unused = 0;
  std::int64_t lost = survival->losses(round.placement(), unused).items;
  const search::Allowance allowance(round.search, round.scaled(300 * search::kMillion));
  while (lost > 0 && improve_survival(round, *survival, lost, allowance)) {
  }
  round.open_ended = round.open_ended || lost > 0;
  round.search.condition = [survival, lost](search::Placement& placement, search::Work& work) {
    return survival->losses(placement, work, lost).items <= lost;
  };
}

}  // namespace evenkeel::planner
