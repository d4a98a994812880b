#include "search/ejection.h"

#include <tuple>

namespace evenkeel::search {
namespace {

constexpr std::int64_t kWhole = 1000;
constexpr std::size_t kMostBlockers = 3;
constexpr std::size_t kResidentsToTry = 16;
/// Each link of a chain tries this many residents in this many bins.
constexpr std::size_t kBranching = 4;

/// Returns `part` in thousandths of a positive `whole`, rounded up and at most 1000.
std::int64_t fraction(Amount part, Amount whole) {
  return part >= whole ? kWhole : (std::max<Amount>(0, part) * kWhole + whole - 1) / whole;
}

}  // namespace

Bin Ejection::best_bin_among(BinRange bins, Item item, std::size_t breadth, const Cost& bar) {
  const Bin from = placement_.bin_of(item);
  const Bin origin = placement_.spec(item).origin;
  const Loads& loads = placement_.loads();
  const auto demand = placement_.demand(item);
  loads.scan(bins, demand, deltas_);
  search_.spend(kWorkPerStep + static_cast<Work>(bins.size() * (4 + demand.size())));
  const std::int64_t relief = (from == kNoBin ? 0 : loads.delta(from, demand, -1)) +
                              placement_.move_penalty(item) - placement_.move_penalty_in(item, from);
  heap_.clear();
  ++listing_;
  for (Bin bin = bins.first; bin < bins.last; ++bin) {
    const std::int64_t delta = deltas_[bin - bins.first];
    if (!is_blocked(delta) && delta + relief <= bar.load && bin != origin && !repeats_an_empty_bin(bin))
      heap_.emplace_back(delta, bin);
  }
  std::ranges::make_heap(heap_, std::greater{});

  Bin best = kNoBin;
  const auto consider = [&](Bin bin, std::int64_t load) {
    if (bin == from || is_barred(bin) || !placement_.permits(item, bin)) return false;
    const Move move{item, bin};
    search_.spend(kWorkPerStep);
    const auto rest = placement_.probe({&move, 1});
    if (!rest || rest->new_violations > bar.new_violations || rest->unmet > bar.unmet) return false;
    const Cost delta = *rest + Cost{.load = load + relief};
    if (best == kNoBin || placement_.better(delta, best_delta_)) {
      best = bin;
      best_delta_ = delta;
    }
    return true;
  };
  if (bins.contains(origin) && placement_.fits(item, origin))
    consider(origin, loads.delta(origin, demand, 1) - placement_.move_penalty(item));
  for (; !heap_.empty() && breadth > 0; heap_.pop_back()) {
    std::ranges::pop_heap(heap_, std::greater{});
    if (consider(heap_.back().second, heap_.back().first)) --breadth;
  }
  return best;
}

std::vector<Bin> Ejection::nearest_bins(Item item, std::size_t count) {
  const auto demand = placement_.demand(item);
  std::vector<std::pair<std::int64_t, Bin>> ranked;
  for (Bin bin = bins_.first; bin < bins_.last; ++bin) {
    if (bin == placement_.bin_of(item) || is_barred(bin) || !placement_.permits(item, bin)) continue;
    if (placement_.items_in(bin).empty() && !placement_.fits(item, bin)) continue;
    std::int64_t overflow = 0;
    bool possible = true;
    for (std::size_t d = 0; d < demand.size(); ++d) {
      const Cell cell = placement_.loads().cell(d, bin);
      if (demand[d] <= 0) continue;
      possible = possible && placement_.fixed_load(d, bin) + demand[d] <= cell.cap;
      overflow += fraction(cell.load + demand[d] - cell.cap, 4 * demand[d]);
    }
    if (possible) ranked.emplace_back(overflow, bin);
  }
  search_.spend(static_cast<Work>(10 * bins_.size() * demand.size()));
  count = std::min(count, ranked.size());
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<Bin> nearest;
  for (const auto& [overflow, bin] : std::span(ranked).first(count)) nearest.push_back(bin);
  return nearest;
}

bool Ejection::force(Item item, Bin bin, int depth) {
  locked_.push_back(item);
  const bool forced = force_locked(item, bin, depth);
  locked_.pop_back();
  return forced;
}

bool Ejection::force_locked(Item item, Bin bin, int depth) {
  search_.spend(2 * kWorkPerStep);
  placement_.lift(item);
  std::vector<Move> blockers;
  while (!placement_.admits(item, bin)) {
    const Item blocker = placement_.blocker(item, bin);
    if (blocker == kNoItem || blockers.size() == kMostBlockers || is_locked(blocker)) return false;
    if (!placement_.spec(blocker).movable || !bins_.contains(placement_.bin_of(blocker))) return false;
    blockers.push_back({blocker, placement_.bin_of(blocker)});
    placement_.lift(blocker);
  }
  placement_.move(item, bin);
  for (const auto [blocker, was] : blockers) {
    // The blocker goes back first, so that best_bin() costs its move like any other.
    placement_.move(blocker, was);
    const Bin to = best_bin(blocker, 2);
    if (to != kNoBin) placement_.move(blocker, to);
    if (to == kNoBin && (depth == 0 || !force_elsewhere(blocker, depth - 1))) return false;
  }
  while (overfull(item, bin)) {
    if (!push_one_out(item, bin, depth)) return false;
  }
  return true;
}

bool Ejection::push_one_out(Item arrival, Bin bin, int depth) {
  std::vector<std::tuple<std::int64_t, std::int64_t, std::int64_t, Item>> ranked;
  for (const Item resident : placement_.items_in(bin)) {
    const std::int64_t gone = relief(arrival, resident, bin);
    if (gone == 0 || is_locked(resident)) continue;
    const ItemSpec& spec = placement_.spec(resident);
    ranked.emplace_back(-gone, spec.origin == bin ? spec.moves : 0, spec.disruption, resident);
  }
  search_.spend(static_cast<Work>(5 * placement_.items_in(bin).size() * placement_.problem().dimensions));
  const std::size_t tries = std::min(kResidentsToTry, ranked.size());
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(tries));

  for (const auto& entry : std::span(ranked).first(tries)) {
    const Item resident = std::get<Item>(entry);
    const Bin to = best_bin(resident, 1);
    if (to == kNoBin) continue;
    placement_.move(resident, to);
    return true;
  }
  for (std::size_t at = 0; depth > 0 && at < std::min(kBranching, tries); ++at) {
    if (force_elsewhere(std::get<Item>(ranked[at]), depth - 1)) return true;
  }
  return false;
}

void Ejection::shed(Bin bin, Item keep) {
  const Loads& loads = placement_.loads();
  residents_.clear();
  for (const Item item : placement_.items_in(bin)) {
    const std::int64_t relief = loads.delta(bin, placement_.demand(item), -1);
    if (relief < 0 && item != keep) residents_.emplace_back(relief, item);
  }
  search_.spend(
      static_cast<Work>(placement_.items_in(bin).size() * (20 + 3 * placement_.problem().dimensions)));
  std::ranges::sort(residents_);
  for (const auto& entry : residents_) {
    const Item item = entry.second;
    const std::int64_t relief = loads.delta(bin, placement_.demand(item), -1);
    if (loads.cost(bin) == 0) break;
    if (relief >= 0) continue;
    const Bin to = best_bin(item, 1, {.load = -1});
    if (to != kNoBin && best_delta_.load < 0) placement_.move(item, to);
  }
}

bool Ejection::force_elsewhere(Item item, int depth) {
  const Placement::Mark mark = placement_.mark();
  const Cost before = placement_.cost();
  return std::ranges::any_of(nearest_bins(item, kBranching), [&](Bin bin) {
    const bool forced = force(item, bin, depth) && (placement_.cost() - before).keeps_rules();
    if (!forced) placement_.rollback(mark);
    return forced;
  });
}

std::int64_t Ejection::relief(Item arrival, Item resident, Bin bin) const {
  const auto needed = placement_.demand(arrival);
  std::int64_t total = 0;
  for (std::size_t d = 0; d < needed.size(); ++d) {
    const Amount overflow =
        placement_.loads().load(d, bin) - placement_.loads().targets().dimensions[d].cap[bin];
    if (needed[d] > 0 && overflow > 0) total += fraction(placement_.demand(resident)[d], overflow);
  }
  return total;
}

bool Ejection::overfull(Item arrival, Bin bin) const { return relief(arrival, arrival, bin) > 0; }

bool Ejection::repeats_an_empty_bin(Bin bin) {
  if (!placement_.items_in(bin).empty() || placement_.is_shut(bin) || bin == avoided_) return false;
  return std::exchange(last_listing_[placement_.problem().kind_of(bin)], listing_) == listing_;
}

bool Ejection::is_barred(Bin bin) const {
  return bin == avoided_ ||
         std::ranges::any_of(locked_, [&](Item item) { return placement_.bin_of(item) == bin; });
}

bool Ejection::is_locked(Item item) const { return std::ranges::count(locked_, item) > 0; }

}  // namespace evenkeel::search
