#include "planner/survival.h"

#include "planner/aims.h"
#include "planner/round.h"

namespace evenkeel::planner {

Survival::Survival(const Layout& layout) : layout_(&layout), fixed_(layout.problem().bins) {
  for (Item item = 0; item < layout.problem().items.size(); ++item) {
    const search::ItemSpec& spec = layout.problem().items[item];
    if (!spec.movable && spec.origin != search::kNoBin) fixed_[spec.origin].push_back(item);
  }
}

Survival::Losses Survival::losses(search::Placement& placement, search::Work& work,
                                  std::int64_t enough) const {
  Losses found;
  for (const PoolBins& pool : layout_->pools()) {
    for (Bin bin = pool.all.first; bin < pool.all.last && found.items <= enough; ++bin) {
      if (layout_->cluster().nodes[layout_->node(bin)].power != Power::kOn) continue;
      const std::int64_t lost = lost_with(placement, bin, pool.all, work);
      if (lost > 0) found.bins.push_back(bin);
      found.items += lost;
    }
  }
  return found;
}

std::int64_t Survival::lost_with(search::Placement& placement, Bin failed, BinRange pool,
                                 search::Work& work) const {
  std::vector<std::pair<Share, Item>> largest_first;
  for (const auto* items : {&fixed_[failed], &placement.items_in(failed)}) {
    for (const Item item : *items) {
      if (!layout_->profile(item).occupies()) continue;
      Share bulk = 0;
      for (std::size_t axis = 0; axis < layout_->axes().size(); ++axis) {
        bulk = std::max(bulk, share_of(placement.demand(item)[axis], layout_->capacity(axis, failed)));
      }
      largest_first.emplace_back(-bulk, item);
    }
  }
  std::ranges::sort(largest_first);
  const search::Placement::Mark mark = placement.mark();
  for (const auto& entry : largest_first) placement.lift(entry.second);

  std::int64_t lost = 0;
  for (const auto& entry : largest_first) {
    const Item item = entry.second;
    const auto& allowed = layout_->problem().masks[placement.spec(item).allowed];
    work += 6 * search::kWorkPerStep;
    for (Bin step = 1; step < pool.size() && placement.bin_of(item) == search::kNoBin; ++step) {
      const Bin bin = pool.first + static_cast<Bin>((failed - pool.first + step) % pool.size());
      work += 10;
      if (allowed[bin] && !placement.is_shut(bin) && has_room(placement, item, bin) &&
          placement.admits(item, bin)) {
        placement.move(item, bin);
      }
    }
    if (placement.bin_of(item) == search::kNoBin) ++lost;
  }
  placement.rollback(mark);
  return lost;
}

bool Survival::has_room(const search::Placement& placement, Item item, Bin bin) const {
  const auto demand = placement.demand(item);
  for (std::size_t axis = 0; axis < demand.size(); ++axis) {
    if (!layout_->axes()[axis].fitted || demand[axis] <= 0) continue;
    if (placement.loads().load(axis, bin) + demand[axis] > layout_->capacity(axis, bin)) return false;
  }
  return true;
}

namespace {

/// Makes the one move that saves the most work. Says whether any does.
bool improve_survival(Round& round, const Survival& survival, std::int64_t& lost,
                      const search::Allowance& allowance) {
  search::Placement& placement = round.placement();
  search::Step best;
  for (Item item = 0; item < round.layout.problem().items.size() && allowance.remains() && lost > 0; ++item) {
    const Bin from = placement.bin_of(item);
    if (!placement.spec(item).movable || from == search::kNoBin) continue;
    const BinRange pool =
        round.layout.pools()[round.layout.scope().role(round.layout.node(from)).pool.value_or(0)].all;
    for (Bin bin = pool.first; bin < pool.last && allowance.remains(); ++bin) {
      const search::Step step{item, bin};
      round.search.spend(search::kWorkPerStep);
      if (bin == from || !placement.permits(item, bin) || !placement.fits(item, bin)) continue;
      const auto delta = placement.probe({&step, 1});
      if (!delta || !delta->keeps_rules() || placement.cost().moves + delta->moves > round.max_moves)
        continue;
      const search::Placement::Mark mark = placement.mark();
      placement.move(item, bin);
      search::Work work = 0;
      const std::int64_t now_lost = survival.losses(placement, work, lost).items;
      round.search.spend(work);
      if (now_lost < lost && round.search.verify()) {
        lost = now_lost;
        best = step;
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
  round.placement().loads().set_targets(capped(round.layout, Ceiling::kMaxLoad));
  const auto survival = std::make_shared<const Survival>(round.layout);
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
