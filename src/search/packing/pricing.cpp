// Packing where bins differ in price. The fewest bins are often, but not always, near the cheapest, so the
// price is lowered both from there and from the start.
#include <cmath>
#include <ranges>
#include <set>
#include <utility>

#include "search/packing/emptier.h"
#include "search/packing/repacking.h"

namespace evenkeel::search {
namespace {

class PriceDescent {
 public:
  PriceDescent(Search& search, const PackGoal& goal)
      : search_(search), placement_(search.placement), goal_(goal), emptier_(search, goal) {}

  /// Lower is better.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> score() const {
    return {price(), placement_.cost().moves};
  }
  [[nodiscard]] Emptier& emptier() { return emptier_; }

  /// Moves each large part into the bins that the pattern programme chooses, where that is clearly cheaper.
  void repack_parts() {
    constexpr std::size_t kLeastItems = 300;
    constexpr double kMargin = 1.02;
    for (Part& part : independent_parts(placement_, goal_.all, goal_.open)) {
      if (part.items.size() < kLeastItems || search_.condition) continue;
      const Work work = goal_.work / std::ssize(placement_.problem().items) * std::ssize(part.items);
      const Shapes shapes(placement_, std::move(part), goal_.open);
      const std::optional<Relaxation> relaxation = relax(search_, shapes, goal_, work);
      if (!relaxation || relative_price(shapes) <= kMargin * relaxation->fleet.cost) continue;
      double bins = 0;
      for (const Pattern& pattern : relaxation->fleet.patterns) bins += pattern.bins;
      const Placement::Mark mark = placement_.mark();
      const std::int64_t before = price();
      repack(search_, goal_, shapes, relaxation, {std::llround(bins), std::ssize(shapes.bins()), work});
      if (price() >= before) placement_.rollback(mark);
    }
  }

  void run() {
    const Allowance allowance(search_, goal_.work / 8);
    const Placement::Mark start = placement_.mark();
    emptier_.shut_empty_bins();
    for (std::int64_t before = kUnlimited; price() < before;) {
      before = price();
      empty_dear_bins(allowance);
      for (const Bin victim : victims()) {
        if (allowance.remains()) split(victim);
      }
      for (const Bin spare : spares(true)) {
        if (allowance.remains()) merge_into(spare, allowance);
      }
    }
    if (placement_.mark() == start) return;
    const Work work = std::min(goal_.work / 32, goal_.work / 4000 * std::ssize(placement_.problem().items));
    emptier_.shorten(fewest_moves(), work / 4, work);
    emptier_.shut_empty_bins();
  }

  [[nodiscard]] std::int64_t fewest_moves() const {
    return bound_moves(placement_, goal_, goal_.all.size() - emptier_.in_use());
  }

 private:
  [[nodiscard]] std::int64_t price() const {
    std::int64_t sum = 0;
    for (Bin bin = goal_.all.first; bin < goal_.all.last; ++bin)
      sum += goal_.pinned[bin] || !placement_.items_in(bin).empty() ? goal_.prices[bin] : 0;
    return sum;
  }

  /// Returns the price of a part as its programme counts it.
  [[nodiscard]] double relative_price(const Shapes& shapes) const {
    std::int64_t sum = 0;
    std::int64_t dearest = 1;
    for (const Bin bin : shapes.bins()) {
      dearest = std::max(dearest, goal_.prices[bin]);
      sum += goal_.pinned[bin] || placement_.items_in(bin).empty() ? 0 : goal_.prices[bin];
    }
    return static_cast<double>(sum) / static_cast<double>(dearest);
  }

  /// Lists the bins that could be emptied, those first that save most for each move.
  [[nodiscard]] std::vector<Bin> victims() const {
    std::vector<Bin> bins = emptier_.victims(false);
    std::vector<std::int64_t> saving(placement_.problem().bins);
    for (const Bin bin : bins)
      saving[bin] = goal_.prices[bin] / std::max<std::int64_t>(1, emptier_.moves_to_empty(bin));
    std::ranges::stable_sort(bins, std::greater{}, [&](Bin bin) { return saving[bin]; });
    search_.spend(kWorkPerStep * std::ssize(bins));
    return bins;
  }

  /// Lists the empty bins, those first that give most room for their price.
  [[nodiscard]] std::vector<Bin> spares(bool one_of_each_kind) const {
    std::vector<std::pair<double, Bin>> ranked;
    std::set<std::pair<std::uint32_t, std::int64_t>> kinds;
    for (Bin bin = goal_.open.first; bin < goal_.open.last; ++bin) {
      if (!placement_.is_shut(bin)) continue;
      if (one_of_each_kind && !kinds.emplace(placement_.problem().kind_of(bin), goal_.prices[bin]).second)
        continue;
      ranked.emplace_back(
          -static_cast<double>(emptier_.size_of(bin)) / static_cast<double>(goal_.prices[bin]), bin);
    }
    std::ranges::sort(ranked);
    search_.spend(kWorkPerStep * std::ssize(ranked));
    const auto bins = std::views::values(ranked);
    return {bins.begin(), bins.end()};
  }

  void empty_dear_bins(const Allowance& allowance) {
    for (const Bin victim : victims()) {
      if (allowance.remains()) emptier_.try_to_empty(victim, kQuickPatience, true);
    }
  }

  /// Empties the bin into empty ones that cost less together.
  void split(Bin victim) {
    constexpr std::size_t kMostFirstChoices = 4;
    const std::vector<Bin> all = spares(false);
    std::vector<Bin> firsts = spares(true);
    std::erase_if(firsts, [&](Bin bin) { return goal_.prices[bin] >= goal_.prices[victim]; });
    for (const Bin first : firsts | std::views::take(kMostFirstChoices)) {
      if (placement_.is_shut(victim)) return;
      std::int64_t left = goal_.prices[victim] - goal_.prices[first];
      placement_.set_shut(first, false);
      for (const Bin spare : all) {
        if (spare == first || goal_.prices[spare] >= left) continue;
        left -= goal_.prices[spare];
        placement_.set_shut(spare, false);
      }
      if (!emptier_.try_to_empty(victim, kQuickPatience, true)) emptier_.shut_empty_bins();
    }
  }

  /// Puts an empty bin into use if others that cost more together can then be emptied.
  void merge_into(Bin spare, const Allowance& allowance) {
    constexpr int kMostFailures = 4;
    if (!placement_.is_shut(spare)) return;
    const Placement::Mark mark = placement_.mark();
    const std::int64_t before = price();
    int failures = 0;
    for (const Bin victim : victims()) {
      if (failures == kMostFailures || !allowance.remains()) break;
      placement_.set_shut(spare, false);
      if (emptier_.others_have_room(victim) && !emptier_.try_to_empty(victim, kQuickPatience, true))
        ++failures;
    }
    emptier_.rollback(price() < before ? placement_.mark() : mark);
  }

  Search& search_;
  Placement& placement_;
  const PackGoal& goal_;
  Emptier emptier_;
};

}  // namespace

PackResult pack_by_price(Search& search, const PackGoal& goal) {
  Placement& placement = search.placement;
  const Placement::Mark start = placement.mark();
  PriceDescent descent(search, goal);
  descent.repack_parts();
  descent.run();
  const auto direct_score = descent.score();
  const std::vector<Bin> direct(placement.bins().begin(), placement.bins().end());

  placement.rollback(start);
  for (Bin bin = goal.all.first; bin < goal.all.last; ++bin) placement.set_shut(bin, false);
  PackGoal by_count = goal;
  by_count.prices.clear();
  const PackResult fewest = pack(search, by_count);
  descent.run();
  if (direct_score <= descent.score()) {
    for (Item item = 0; item < direct.size(); ++item) {
      if (placement.bin_of(item) != direct[item]) placement.move(item, direct[item]);
    }
    descent.emptier().shut_empty_bins();
  }
  return {.fewest_bins = fewest.fewest_bins,
          .fewest_moves = descent.fewest_moves(),
          .over_budget = descent.emptier().met_budget()};
}

}  // namespace evenkeel::search
