#include "search/enumeration.h"

namespace evenkeel::search {
namespace {

std::pair<std::uint32_t, Bin> likeness(const ItemSpec& spec) { return {spec.kind, spec.origin}; }

}  // namespace

Enumeration::Enumeration(Search& search, Work work)
    : search_(search), placement_(search.placement), allowance_(search, work) {
  for (Item item = 0; item < placement_.problem().items.size(); ++item) {
    if (placement_.spec(item).movable && placement_.spec(item).origin != kNoBin) items_.push_back(item);
  }
  for (const Item item : items_) most_moves_ += placement_.spec(item).moves;
  std::ranges::stable_sort(items_, {}, [&](Item item) { return likeness(placement_.spec(item)); });
}

bool Enumeration::visit_all(std::int64_t moves, const std::function<void()>& visit) {
  extend(0, moves, visit);
  return allowance_.remains() && moves < most_moves_;
}

void Enumeration::extend(std::size_t first, std::int64_t moves, const std::function<void()>& visit) {
  if (moves == 0) {
    visit();
    return;
  }
  const Placement::Mark mark = placement_.mark();
  for (std::size_t at = first; at < items_.size() && allowance_.remains(); ++at) {
    const Item item = items_[at];
    const ItemSpec& spec = placement_.spec(item);
    // Interchangeable items move in order and to rising bins, so that each placement comes up once.
    const bool twin = at > 0 && likeness(placement_.spec(items_[at - 1])) == likeness(spec);
    if (spec.moves > moves || (twin && at > first)) continue;
    for (Bin bin = twin ? placement_.bin_of(items_[at - 1]) : 0; bin < placement_.problem().bins; ++bin) {
      if (bin == spec.origin || !placement_.permits(item, bin)) continue;
      search_.spend(3 * kWorkPerStep);
      placement_.move(item, bin);
      extend(at + 1, moves - spec.moves, visit);
      placement_.rollback(mark);
    }
  }
}

}  // namespace evenkeel::search
