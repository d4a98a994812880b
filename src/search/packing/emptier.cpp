#include "search/packing/emptier.h"

#include <tuple>
#include <utility>

#include "search/band.h"

namespace evenkeel::search {

Emptier::Emptier(Search& search, const PackGoal& goal)
    : search_(search),
      placement_(search.placement),
      goal_(goal),
      ejection_(search, goal.open),
      repair_(search) {
  constexpr std::int64_t kManyItems = 2000;
  std::int64_t items = 0;
  for (Bin bin = goal.all.first; bin < goal.all.last; ++bin) items += std::ssize(placement_.items_in(bin));
  is_large_ = items > kManyItems;
}

void Emptier::rollback(Placement::Mark mark) {
  placement_.rollback(mark);
  shut_empty_bins();
}

void Emptier::shut_empty_bins() {
  for (Bin bin = goal_.all.first; bin < goal_.all.last; ++bin) {
    placement_.set_shut(bin, !goal_.pinned[bin] && placement_.items_in(bin).empty());
  }
  search_.spend(4 * static_cast<Work>(goal_.all.size()));
}

std::size_t Emptier::in_use() const {
  std::size_t count = 0;
  for (Bin bin = goal_.all.first; bin < goal_.all.last; ++bin) count += placement_.is_shut(bin) ? 0 : 1;
  return count;
}

std::int64_t Emptier::moves_to_empty(Bin bin) const {
  std::int64_t moves = 0;
  for (const Item item : placement_.items_in(bin)) {
    if (placement_.spec(item).origin == bin) moves += placement_.spec(item).moves;
  }
  return moves;
}

std::vector<Bin> Emptier::victims(bool by_moves) const {
  std::vector<std::tuple<std::int64_t, Share, Bin>> ranked;
  for (Bin bin = goal_.all.first; bin < goal_.all.last; ++bin) {
    if (goal_.pinned[bin] || placement_.is_shut(bin)) continue;
    const Share fill = bulk(bin, [&](std::size_t d) { return placement_.loads().load(d, bin); });
    ranked.emplace_back(by_moves ? moves_to_empty(bin) : 0, fill, bin);
  }
  std::ranges::sort(ranked);
  std::vector<Bin> bins;
  for (const auto& entry : ranked) bins.push_back(std::get<Bin>(entry));
  return bins;
}

bool Emptier::others_have_room(Bin victim) const {
  for (std::size_t d = 0; d < placement_.problem().dimensions; ++d) {
    Amount homeless = placement_.loads().load(d, victim) - placement_.fixed_load(d, victim);
    for (Bin bin = goal_.open.first; bin < goal_.open.last && homeless > 0; ++bin) {
      if (bin == victim || placement_.is_shut(bin)) continue;
      homeless -= std::max<Amount>(0, limit_of(placement_, d, bin) - placement_.loads().load(d, bin));
    }
    if (homeless > 0) return false;
  }
  return true;
}

/// Moves everything out of `victim`, overfilling other bins if need be.
bool Emptier::scatter(Bin victim) {
  std::vector<std::pair<Share, Item>> largest_first;
  for (const Item item : placement_.items_in(victim)) {
    largest_first.emplace_back(-bulk(victim, [&](std::size_t d) { return placement_.demand(item)[d]; }),
                               item);
  }
  std::ranges::sort(largest_first);
  placement_.set_shut(victim, true);
  // One item's leaving can be what lets another go, as under a spread rule.
  for (std::size_t before = 0; largest_first.size() != before;) {
    before = largest_first.size();
    std::erase_if(largest_first, [&](const auto& entry) {
      const Bin to = ejection_.best_bin(entry.second, 1);
      if (to != kNoBin) placement_.move(entry.second, to);
      return to != kNoBin;
    });
  }
  return largest_first.empty();
}

bool Emptier::try_to_empty(Bin victim, Work patience, bool frugal) {
  if (placement_.is_shut(victim) || !others_have_room(victim)) return false;
  if (placement_.cost().moves + moves_to_empty(victim) > goal_.max_moves) {
    met_budget_ = true;
    return false;
  }
  const Placement::Mark mark = placement_.mark();
  RepairGoal goal{.bins = goal_.open, .max_moves = goal_.max_moves, .patience = patience, .frugal = frugal};
  // Relabelling visits every item, which would cost a large problem more than the repair itself.
  if (!is_large_) goal.tidy = [this] { relabel(search_, goal_, false); };
  if (scatter(victim) && repair_.run(goal)) {
    shut_empty_bins();
    return true;
  }
  rollback(mark);
  return false;
}

Share Emptier::size_of(Bin bin) const {
  return bulk(goal_.open.first, [&](std::size_t d) { return limit_of(placement_, d, bin); });
}

void Emptier::reopen(Bin bin) {
  placement_.set_shut(bin, false);
  for (const Item item : std::vector(placement_.moved())) {
    const Move home{item, bin};
    if (placement_.spec(item).origin != bin || !placement_.fits(item, bin)) continue;
    const auto rest = placement_.probe({&home, 1});
    if (rest && rest->keeps_rules()) placement_.move(item, bin);
  }
}

void Emptier::shorten(std::int64_t bound, Work patience, Work work) {
  repair_.shorten({.bins = goal_.open, .patience = patience}, bound, work);
}

}  // namespace evenkeel::search
