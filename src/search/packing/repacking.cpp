#include "search/packing/repacking.h"

#include <array>
#include <cmath>
#include <numeric>

#include "search/packing/reshuffle.h"

namespace evenkeel::search {
namespace {

class Repacker {
 public:
  Repacker(Search& search, const PackGoal& goal, const Shapes& shapes, const RepackGoal& own)
      : search_(search),
        placement_(search.placement),
        goal_(goal),
        shapes_(shapes),
        own_(own),
        work_(std::min<Work>(own.work / 3 * 2, 300'000 * std::ssize(shapes.items()))),
        residents_(shapes.bins().size()) {
    for (const Item item : shapes.items()) {
      freedom_.push_back({.ruled = goal.ruled[item]});
      const Bin origin = shapes.local(placement_.spec(item).origin);
      if (origin != kNoBin) residents_[origin] += placement_.spec(item).moves;
    }
  }

  /// Keeps as many bins of each kind as the relaxation uses, and of one kind those that take most moves to
  /// empty.
  void choose_bins(const std::optional<Relaxation>& relaxation) {
    std::vector<Bin> bins(shapes_.bins().size());
    std::iota(bins.begin(), bins.end(), Bin{0});
    std::ranges::stable_sort(bins, std::greater{}, [&](Bin bin) { return residents_[bin]; });
    std::vector<double> wanted(bins.size());
    std::vector<double> worth(bins.size());
    if (relaxation) {
      for (const Pattern& pattern : relaxation->fleet.patterns) wanted[pattern.kind] += pattern.bins;
    }
    std::vector<Bin> others;
    for (const Bin bin : bins) {
      const std::size_t kind = relaxation ? relaxation->kind_of[bin] : 0;
      worth[bin] = relaxation ? relaxation->fleet.worth[kind] : shapes_.bulk(shapes_.room(bin));
      if (!goal_.pinned[shapes_.bins()[bin]] && wanted[kind] < 0.5) others.push_back(bin);
      wanted[kind] -= 1;
    }
    // Between kinds that are worth about the same, the moves still decide.
    std::ranges::stable_sort(others, std::greater{}, [&](Bin bin) { return std::round(50 * worth[bin]); });
    const std::int64_t lacking = own_.fewest_bins - std::ssize(bins) + std::ssize(others);
    shut_.assign(others.begin() + std::clamp<std::int64_t>(lacking, 0, std::ssize(others)), others.end());
  }

  bool run() {
    constexpr int kAttempts = 8;
    std::int64_t unavoidable = 0;
    for (const Bin bin : shut_) unavoidable += residents_[bin];
    if (unavoidable > goal_.max_moves) return false;
    const Placement::Mark mark = placement_.mark();
    const Cost before = placement_.cost();
    const std::vector<Bin> start(placement_.bins().begin(), placement_.bins().end());
    for (int attempt = 0; attempt < kAttempts && arrange(attempt == 0); ++attempt) {
      const Cost change = placement_.cost() - before;
      if (!change.keeps_rules() || change.load > 0 || placement_.cost().moves > goal_.max_moves) break;
      if (search_.verify()) return true;
      if (!hold_stranded(search_, shapes_, start, freedom_)) break;
      release_from_shut_bins(attempt < kAttempts / 2);
    }
    placement_.rollback(mark);
    return false;
  }

 private:
  [[nodiscard]] std::int64_t kept() const { return std::ssize(shapes_.bins()) - std::ssize(shut_); }

  /// A stranded item from a shut bin only waited behind others, so it gets another try. In the end its bin
  /// stays in use.
  void release_from_shut_bins(bool try_again) {
    for (Item item = 0; item < freedom_.size(); ++item) {
      if (!freedom_[item].held) continue;
      const auto bin = std::ranges::find(shut_, shapes_.local(placement_.bin_of(shapes_.items()[item])));
      if (bin == shut_.end()) continue;
      freedom_[item].held = !try_again;
      if (!try_again) shut_.erase(bin);
    }
  }

  /// Returns whether it has brought the placement to a layout without overload in few enough bins.
  bool arrange(bool thorough) {
    // Overload must be dear from the start, since a tight packing cannot shed much of it at the end.
    constexpr double kBasePrice = 10;
    Layout layout(placement_, shapes_, freedom_);
    layout.set_shut(shut_, true);
    empty_shut_bins(layout);
    Reshuffle reshuffle(search_, layout, kUnlimited, kBasePrice);
    if (!(thorough ? anneal(layout, reshuffle) : legalise(layout, reshuffle))) return false;
    layout.commit();
    return kept() <= own_.most_bins;
  }

  bool anneal(Layout& layout, Reshuffle& reshuffle) {
    // Bins that are opened late undo the annealing, so those that a first try shows to be lacking come now.
    if (!reshuffle.settle(work_ / 4))
      open_more(layout, reshuffle, std::min(std::ssize(reshuffle.overfull()) / 2, own_.fewest_bins / 150));
    reshuffle.anneal({.work = work_, .hot = 0.2, .cold = 0.1}, fewest_moves(layout));
    const bool ended_legal = reshuffle.overfull().empty();
    if (!legalise(layout, reshuffle)) return false;
    if (ended_legal) return true;
    reshuffle.anneal({.work = work_, .hot = 0.35, .cold = 0.05, .overfilling = Overfilling::kNever},
                     fewest_moves(layout));
    return reshuffle.restore_best();
  }

  /// Opens bins until nothing is overfull. Returns false if that takes too many, or too long.
  bool legalise(Layout& layout, Reshuffle& reshuffle) {
    constexpr std::int64_t kTries = 16;
    for (std::int64_t tries = 0; !reshuffle.settle(work_ / 3) && !reshuffle.restore_best(); ++tries) {
      // Each failure makes it more generous.
      const std::int64_t more = std::ssize(reshuffle.overfull()) * (1 + tries / 5) / 12;
      if (tries == kTries || search_.stopped() || kept() >= own_.most_bins ||
          !open_more(layout, reshuffle, more))
        return false;
    }
    return reshuffle.restore_best();
  }

  [[nodiscard]] static std::int64_t fewest_moves(const Layout& layout) {
    std::int64_t avoidable = 0;
    for (Bin bin = 0; bin < layout.nowhere(); ++bin) avoidable += std::ssize(layout.vacancies_in(bin));
    // The last few moves in a thousand are not worth the search.
    return (layout.moves() - avoidable) * 1003 / 1000;
  }

  void open(Layout& layout, Bin bin) {
    std::erase(shut_, bin);
    layout.set_shut(std::array{bin}, false);
  }

  /// Sends the largest item first. A bin with an item that no other bin takes is opened again.
  void empty_shut_bins(Layout& layout) {
    std::vector<std::pair<double, Item>> homeless;
    for (const Bin bin : shut_) {
      for (const Item item : layout.items_in(bin))
        homeless.emplace_back(-shapes_.bulk(layout.demand(item)), item);
    }
    std::ranges::sort(homeless);
    // One item's leaving can be what lets another go, as under a spread rule.
    for (std::size_t before = 0; homeless.size() != before;) {
      before = homeless.size();
      std::erase_if(homeless, [&](const auto& entry) { return find_bin(layout, entry.second); });
    }
    for (const auto& [bulk, item] : homeless) {
      if (layout.is_shut(layout.bin_of(item))) open(layout, layout.bin_of(item));
    }
  }

  /// Lower is better. A bin with room scores by the angle between that room and the demand, so that the
  /// dimensions run out together. Any other scores by its overload.
  [[nodiscard]] double misfit(const Layout& layout, Item item, Bin bin) const {
    const auto demand = layout.demand(item);
    const auto spare = layout.spare(bin);
    const auto room = shapes_.room(bin);
    double overload = 0;
    double product = 0;
    double spare_squared = 1e-12;
    double demand_squared = 1e-12;
    for (std::size_t d = 0; d < demand.size(); ++d) {
      const double scale = 1 / static_cast<double>(room[d] + 1);
      const double own = static_cast<double>(demand[d]) * scale;
      const double free = static_cast<double>(spare[d]) * scale;
      overload += std::max(0.0, own - free);
      product += own * free;
      spare_squared += free * free;
      demand_squared += own * own;
    }
    return overload > 0 ? overload : -product * product / (spare_squared * demand_squared);
  }

  /// Moves the item to the best of a sample of bins that takes it.
  bool find_bin(Layout& layout, Item item) {
    constexpr std::size_t kSample = 64;
    const std::vector<Bin>& bins = layout.bins_for(item);
    for (std::size_t seen = 0, at = bins.empty() ? 0 : search_.random.below(bins.size());
         seen < bins.size();) {
      ranked_.clear();
      std::size_t fitting = 0;
      for (; seen < bins.size() && fitting < kSample; ++seen, at = at + 1 == bins.size() ? 0 : at + 1) {
        const bool fits = layout.fits(item, bins[at]);
        if ((!fits && (fitting > 0 || ranked_.size() >= kSample)) || !layout.may_enter(item, bins[at]))
          continue;
        fitting += fits ? 1 : 0;
        ranked_.emplace_back(misfit(layout, item, bins[at]), bins[at]);
      }
      search_.spend(4 * static_cast<Work>(seen) + 30 * std::ssize(ranked_));
      for (std::ranges::make_heap(ranked_, std::greater{}); !ranked_.empty(); ranked_.pop_back()) {
        std::ranges::pop_heap(ranked_, std::greater{});
        if (layout.try_moves(std::array{Move{item, ranked_.back().second}})) return true;
      }
    }
    return false;
  }

  /// Opens a bin, and `more` besides, each to suit one of the most overfull. Returns false if none is left.
  bool open_more(Layout& layout, const Reshuffle& reshuffle, std::int64_t more) {
    std::vector<Bin> overfull = reshuffle.overfull();
    std::ranges::stable_sort(overfull, std::greater{}, [&](Bin bin) { return reshuffle.penalty(bin); });
    overfull.resize(std::min(overfull.size(), static_cast<std::size_t>(1 + more)));
    const std::int64_t before = kept();
    for (const Bin bin : overfull) {
      const auto takes = [&](Bin other) {
        return std::ranges::count_if(layout.items_in(bin), [&](Item item) {
          return shapes_.may_arrive(shapes_.shape_of(item), other) && layout.fits(item, other);
        });
      };
      const auto best = std::ranges::max_element(shut_, {}, takes);
      if (best != shut_.end()) open(layout, *best);
    }
    return kept() > before;
  }

  Search& search_;
  Placement& placement_;
  const PackGoal& goal_;
  const Shapes& shapes_;
  const RepackGoal& own_;
  Work work_;
  std::vector<Freedom> freedom_;
  /// Holds, for each bin, the moves that emptying it takes.
  std::vector<std::int64_t> residents_;
  /// Lists the bins to be emptied, those first that would be missed most.
  std::vector<Bin> shut_;
  std::vector<std::pair<double, Bin>> ranked_;
};

}  // namespace

bool repack(Search& search, const PackGoal& goal, const Shapes& shapes,
            const std::optional<Relaxation>& relaxation, const RepackGoal& own) {
  Repacker repacker(search, goal, shapes, own);
  repacker.choose_bins(relaxation);
  return repacker.run();
}

}  // namespace evenkeel::search
