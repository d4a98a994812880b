#include "search/packing/packing.h"

#include <set>
#include <utility>

#include "search/packing/emptier.h"
#include "search/packing/repacking.h"

namespace evenkeel::search {
namespace {

/// Up to this many items, emptying one bin after another with patience packs as tightly as anything.
constexpr std::size_t kFewItems = 600;

/// What is known once each independent part has been bounded, and repacked where that pays.
struct Outlook {
  std::int64_t fewest_bins = 0;
  bool repacked = false;
  /// Some part is far enough from its bound for the emptying of single bins to be worth trying.
  bool promising = false;
};

/// Counts the bins that would be in use without the items that began unplaced.
std::int64_t occupied_bins(const Placement& placement, const PackGoal& goal, const Shapes& shapes) {
  const auto began_placed = [&](Item item) { return placement.spec(item).origin != kNoBin; };
  return std::ranges::count_if(shapes.bins(), [&](Bin bin) {
    return goal.pinned[bin] || std::ranges::any_of(placement.items_in(bin), began_placed);
  });
}

/// The margins keep a large part from being reshuffled for a sliver of its bins. They also let the next plan
/// see at once that there is nothing to do, though it seats unplaced items afresh and less tightly.
void bound_and_repack(Search& search, const PackGoal& goal, const Shapes& shapes, Work work,
                      Outlook& outlook) {
  const Placement& placement = search.placement;
  const std::size_t items = shapes.items().size();
  constexpr std::size_t kFewShapes = 40;
  const bool by_shape = items > kFewItems || (items > kFewItems / 2 && shapes.size() <= items / 3);
  const auto relaxation = (by_shape || shapes.size() <= kFewShapes) && shapes.bins().size() > 1
                              ? relax(search, shapes, goal, work)
                              : std::nullopt;
  const std::int64_t fewest = bound_bins(placement, shapes, goal, relaxation);
  const std::int64_t wide_margin = items > kFewItems ? fewest * 3 / 200 : 0;
  const std::int64_t narrow_margin = wide_margin / 3;
  const std::int64_t occupied = occupied_bins(placement, goal, shapes);
  if (by_shape && occupied > fewest + wide_margin && !search.condition &&
      repack(search, goal, shapes, relaxation, {fewest, occupied - 1 - narrow_margin, work})) {
    outlook.repacked = true;
  }
  const bool seating =
      std::ranges::any_of(shapes.items(), [&](Item item) { return placement.spec(item).origin == kNoBin; });
  outlook.promising = outlook.promising || occupied_bins(placement, goal, shapes) >
                                               fewest + (seating ? wide_margin : narrow_margin);
  outlook.fewest_bins += fewest;
}

class Packer {
 public:
  Packer(Search& search, const PackGoal& goal)
      : search_(search), placement_(search.placement), goal_(goal), emptier_(search, goal) {}

  PackResult run() {
    std::vector<Part> parts = independent_parts(placement_, goal_.all, goal_.open);
    std::int64_t items = 0;
    for (const Part& part : parts) items += std::ssize(part.items);
    Outlook outlook;
    for (Part& part : parts) {
      const Work share = goal_.work / std::max<std::int64_t>(1, items) * std::ssize(part.items);
      bound_and_repack(search_, goal_, Shapes(placement_, std::move(part), goal_.open), share, outlook);
    }
    fewest_bins_ = outlook.fewest_bins;
    emptier_.shut_empty_bins();
    const std::size_t at_start = emptier_.in_use();
    if (outlook.promising) {
      empty_quickly();
      if (!outlook.repacked) use_larger_bins();
      // If no bin could be emptied quickly, the bins were tight from the start. Few reshuffles then have a
      // legal order, so less effort is spent.
      if (!emptier_.is_large())
        empty_with_patience(outlook.repacked || emptier_.in_use() < at_start ? goal_.work : goal_.work / 10);
    }
    const std::int64_t fewest_moves = bound_moves(placement_, goal_, goal_.all.size() - emptier_.in_use());
    if (!emptier_.is_large() || !outlook.repacked) shorten(fewest_moves);
    return {fewest_bins_, fewest_moves, at_bound(), emptier_.met_budget() && !at_bound()};
  }

 private:
  [[nodiscard]] bool at_bound() const { return std::cmp_less_equal(emptier_.in_use(), fewest_bins_); }

  void empty_quickly() {
    // Only failed attempts take much time, so only their effort is limited.
    Work wasted = 0;
    for (bool progress = true; progress;) {
      progress = false;
      for (const Bin victim : emptier_.victims(true)) {
        if (at_bound() || search_.stopped() || wasted > goal_.work / 16) return;
        const Work before = search_.spent();
        const bool emptied = emptier_.try_to_empty(victim, kQuickPatience, true);
        if (!emptied) wasted += search_.spent() - before;
        progress = progress || emptied;
      }
    }
  }

  void empty_with_patience(Work work) {
    const Allowance allowance(search_, work);
    // A small problem that resists for long seldom has a better packing, so the effort between two successes
    // grows with the number of items.
    const auto items = std::ssize(placement_.problem().items);
    const Work most = std::min(work, work / 4000 * items * items);
    Work patience = std::max(kQuickPatience, most / 16);
    Allowance since_success(search_, most);
    for (std::size_t failures = 0; !at_bound() && allowance.remains() && since_success.remains();) {
      std::vector<Bin> candidates = emptier_.victims(false);
      std::erase_if(candidates, [&](Bin bin) {
        return !emptier_.others_have_room(bin) ||
               placement_.cost().moves + emptier_.moves_to_empty(bin) > goal_.max_moves;
      });
      search_.spend(kWorkPerStep * static_cast<Work>(goal_.all.size()));
      if (candidates.empty()) return;
      const Work before = search_.spent();
      if (emptier_.try_to_empty(candidates[failures % candidates.size()],
                                std::min(patience, since_success.left()), false)) {
        failures = 0;
        since_success = Allowance(search_, std::min(most, allowance.left()));
        continue;
      }
      // A victim that a rule holds fails at once, and more patience would not help it.
      const bool searched = search_.spent() - before >= patience;
      if (searched) patience *= 2;
      if (++failures >= 4 * candidates.size() && !searched) return;
    }
  }

  /// Puts the empty bin `spare` into use and empties `victim` instead. Changes nothing if that fails.
  bool trade(Bin spare, Bin victim) {
    const Placement::Mark mark = placement_.mark();
    emptier_.reopen(spare);
    if (emptier_.try_to_empty(victim, 4 * kQuickPatience, true)) return true;
    emptier_.rollback(mark);
    return false;
  }

  /// Lists the bins of `goal_.open` that are not pinned and are shut or in use as `shut` says, the lowest
  /// `key` first.
  template <typename Key>
  [[nodiscard]] std::vector<Bin> ranked_bins(bool shut, Key key) const {
    std::vector<Bin> bins;
    for (Bin bin = goal_.open.first; bin < goal_.open.last; ++bin) {
      if (placement_.is_shut(bin) == shut && !goal_.pinned[bin]) bins.push_back(bin);
    }
    std::ranges::stable_sort(bins, {}, key);
    return bins;
  }

  /// Trades small bins in use for larger empty ones, since the cheapest bins to empty may have been the large
  /// ones. The trades are kept only if they leave fewer bins in use.
  void use_larger_bins() {
    if (at_bound() || goal_.open.size() == 0) return;
    std::vector<Share> size(placement_.problem().bins);
    for (Bin bin = goal_.open.first; bin < goal_.open.last; ++bin) {
      size[bin] = emptier_.size_of(bin);
    }
    const Allowance allowance(search_, goal_.work / 4);
    Placement::Mark best = placement_.mark();
    std::size_t fewest = emptier_.in_use();
    std::set<std::uint32_t> useless_kinds;
    for (const Bin spare : ranked_bins(true, [&](Bin bin) { return -size[bin]; })) {
      if (useless_kinds.contains(placement_.problem().kind_of(spare))) continue;
      std::vector<Bin> smallest = ranked_bins(false, [&](Bin bin) { return size[bin]; });
      if (smallest.empty() || size[smallest.front()] >= size[spare] || at_bound() || !allowance.remains())
        break;
      smallest.resize(std::min<std::size_t>(smallest.size(), 4));
      if (std::ranges::none_of(smallest,
                               [&](Bin bin) { return size[bin] < size[spare] && trade(spare, bin); })) {
        useless_kinds.insert(placement_.problem().kind_of(spare));
        continue;
      }
      empty_quickly();
      if (emptier_.in_use() < fewest) {
        fewest = emptier_.in_use();
        best = placement_.mark();
      }
    }
    emptier_.rollback(best);
  }

  void shorten(std::int64_t bound) {
    const auto items = std::ssize(placement_.problem().items);
    const Work work = std::min(goal_.work / 8, goal_.work / 1000 * items);
    const Placement::Mark packed = placement_.mark();
    relabel(search_, goal_, true);
    if (!search_.acceptable()) emptier_.rollback(packed);
    emptier_.shorten(bound, work / 4, work);
    emptier_.shut_empty_bins();

    const std::vector<std::int64_t> residents = placement_.problem().residents();
    const Allowance allowance(search_, work);
    for (const Bin spare : ranked_bins(true, [&](Bin bin) { return -residents[bin]; })) {
      for (const Bin victim : ranked_bins(false, [&](Bin bin) { return emptier_.moves_to_empty(bin); })) {
        const std::int64_t moves = placement_.cost().moves;
        if (moves <= bound || !allowance.remains()) return;
        if (emptier_.moves_to_empty(victim) >= residents[spare] || !placement_.is_shut(spare)) break;
        const Placement::Mark mark = placement_.mark();
        if (!trade(spare, victim)) continue;
        emptier_.shorten(bound, work / 4, work / 16);
        if (placement_.cost().moves >= moves) emptier_.rollback(mark);
      }
    }
  }

  Search& search_;
  Placement& placement_;
  const PackGoal& goal_;
  Emptier emptier_;
  std::int64_t fewest_bins_ = 0;
};

}  // namespace

PackResult pack(Search& search, const PackGoal& goal) { return Packer(search, goal).run(); }

}  // namespace evenkeel::search
