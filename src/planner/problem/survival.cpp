#include "planner/problem/survival.h"

#include "planner/constraints/group_term.h"
#include "planner/problem/aims.h"

namespace evenkeel::planner {

Survival::Survival(const ProblemMapping& mapping) : mapping_(&mapping), fixed_(mapping.problem().bins) {
  for (Item item = 0; item < mapping.problem().items.size(); ++item) {
    const search::ItemSpec& spec = mapping.problem().items[item];
    if (!spec.movable && spec.origin != search::kNoBin) fixed_[spec.origin].push_back(item);
  }
}

Survival::Losses Survival::losses(search::Placement& placement, search::Work& work,
                                  std::int64_t enough) const {
  Losses found;
  for (const PoolBins& pool : mapping_->pools()) {
    for (Bin bin = pool.all.first; bin < pool.all.last && found.items <= enough; ++bin) {
      if (mapping_->cluster().nodes[mapping_->node(bin)].power != Power::kOn) continue;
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
      if (!mapping_->profile(item).occupies()) continue;
      largest_first.emplace_back(-bulk_of(*mapping_, item, failed), item);
    }
  }
  std::ranges::sort(largest_first);
  const search::Placement::Mark mark = placement.mark();
  for (const auto& entry : largest_first) placement.lift(entry.second);

  // The rules are asked directly, because after a failure a return to the origin is an arrival like any
  // other, which Placement::admits() would let pass.
  const auto terms = group_terms(placement);
  std::int64_t lost = 0;
  for (const auto& entry : largest_first) {
    const Item item = entry.second;
    const auto& allowed = mapping_->problem().masks[placement.spec(item).allowed];
    work += 6 * search::kWorkPerStep;
    for (Bin offset = 1; offset < pool.size() && placement.bin_of(item) == search::kNoBin; ++offset) {
      const Bin bin = pool.first + static_cast<Bin>((failed - pool.first + offset) % pool.size());
      work += 10;
      if (allowed[bin] && !placement.is_shut(bin) && has_room(placement, item, bin) &&
          std::ranges::none_of(
              terms, [&](const GroupTerm* term) { return term->refusing_rule(item, bin).has_value(); })) {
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
    if (!mapping_->axes()[axis].fitted || demand[axis] <= 0) continue;
    if (placement.loads().load(axis, bin) + demand[axis] > mapping_->capacity(axis, bin)) return false;
  }
  return true;
}

}  // namespace evenkeel::planner
