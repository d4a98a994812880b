#include "search/band_bound.h"

#include <numeric>
#include <queue>
#include <tuple>

namespace evenkeel::search {
namespace {

constexpr Share kCells = 128;
constexpr std::int64_t kImpossible = std::int64_t{1} << 40;

/// Answers how few moves can carry a given amount, by taking the largest items first.
class Largest {
 public:
  /// An item of several moves counts as that many equal parts, which can only lower the bound.
  void add(Amount demand, std::int32_t moves) {
    if (demand > 0 && moves > 0)
      sums_.insert(sums_.end(), static_cast<std::size_t>(moves), (demand + moves - 1) / moves);
  }
  void accumulate() {
    std::ranges::sort(sums_, std::greater{});
    for (std::size_t i = 1; i < sums_.size(); ++i) sums_[i] = std::min(kUnlimited, sums_[i] + sums_[i - 1]);
  }
  [[nodiscard]] std::int64_t moves_for(Amount amount) const {
    if (amount <= 0) return 0;
    // Most answers are small, so the range to search is doubled until it holds the answer.
    std::size_t reach = 4;
    while (reach < sums_.size() && sums_[reach - 1] < amount) reach *= 2;
    const auto last = sums_.begin() + static_cast<std::ptrdiff_t>(std::min(reach, sums_.size()));
    const auto enough = std::lower_bound(sums_.begin(), last, amount);
    return enough == sums_.end() ? kImpossible : enough - sums_.begin() + 1;
  }

 private:
  std::vector<Amount> sums_;
};

/// One bin's count of moves. A larger count is cut down to fit, which can only lower the bound.
using Count = std::int16_t;

Count as_count(std::int64_t moves) {
  return static_cast<Count>(std::min<std::int64_t>(moves, std::numeric_limits<Count>::max()));
}

/// The moves needed with the band's lower edge at `edge`. As the edge rises, fewer items must leave full bins
/// and more must arrive in empty ones.
struct Need {
  Share edge = 0;
  std::int64_t departures = 0;
  std::int64_t arrivals = 0;
  std::vector<Count> departures_by_bin;
  std::vector<Count> arrivals_by_bin;
};

std::int64_t moves_from_outside(const Placement& placement, BinRange range) {
  std::int64_t moves = 0;
  for (const Item item : placement.moved()) {
    const ItemSpec& spec = placement.spec(item);
    if (spec.movable && range.contains(placement.bin_of(item)) && !range.contains(spec.origin))
      moves += spec.moves;
  }
  return moves;
}

std::vector<Need> needs_along(const Placement& placement, const Band& band, const Band::Axis& axis,
                              std::int64_t brought_in) {
  const std::size_t d = axis.dimension;
  const BinRange range = band.bins;
  std::vector<Largest> own(range.size());
  std::vector<Amount> start(range.size());
  Largest any;
  for (Bin bin = range.first; bin < range.last; ++bin) {
    start[bin - range.first] += placement.fixed_load(d, bin);
    for (const Item item : placement.items_in(bin)) {
      const ItemSpec& spec = placement.spec(item);
      const Amount demand = placement.demand(item)[d];
      any.add(demand, spec.moves);
      if (range.contains(spec.origin)) {
        own[spec.origin - range.first].add(demand, spec.moves);
        start[spec.origin - range.first] += demand;
      }
    }
  }
  any.accumulate();
  for (Largest& largest : own) largest.accumulate();

  // A band that holds every bin also holds their mean, so only edges within one width below the mean need
  // trying. The extra millionth allows for the rounding of shares.
  const Share lowest_edge = band.mean(placement.loads(), axis) - band.width - 1;
  std::vector<Need> needs;
  for (Share cell = 0; cell <= kCells; ++cell) {
    Need need{.edge = lowest_edge + (band.width + 2) * cell / kCells, .departures = brought_in};
    need.departures_by_bin.resize(range.size());
    need.arrivals_by_bin.resize(range.size());
    Amount lacking = 0;
    for (std::size_t i = 0; i < range.size(); ++i) {
      const Amount size = axis.sizes[range.first + i];
      if (size <= 0) continue;
      const Amount lacks = std::max<Amount>(0, load_at(need.edge, size) - start[i]);
      const std::int64_t departures =
          own[i].moves_for(start[i] - load_at(need.edge + band.width + 1, size) + 1);
      const std::int64_t arrivals = any.moves_for(lacks);
      need.departures += departures;
      need.arrivals += arrivals;
      need.departures_by_bin[i] = as_count(departures);
      need.arrivals_by_bin[i] = as_count(arrivals);
      lacking = std::min(kUnlimited, lacking + lacks);
    }
    need.arrivals = std::max(need.arrivals, any.moves_for(lacking));
    needs.push_back(std::move(need));
  }
  return needs;
}

/// Finds the edges that need the fewest moves, by branch and bound. A bin needs as many departures as its
/// worst axis asks for, and likewise arrivals, so the sums are higher than those of any one axis.
class EdgeSearch {
 public:
  /// `needs` holds each axis' needs in the order of their edges.
  EdgeSearch(const std::vector<std::vector<Need>>& needs, std::int64_t brought_in)
      : needs_(needs), brought_in_(brought_in) {}

  void run(BandBound& bound) {
    constexpr int kMostSplits = 600;
    add({.spans = std::vector(needs_.size(), Span{0, kCells})});
    for (int split = 0; split < kMostSplits && open_.top().moves < kImpossible; ++split) {
      Box lower = open_.top();
      const auto widest = std::ranges::max_element(lower.spans, {}, &Span::cells);
      if (widest->cells() == 1) break;
      open_.pop();
      ++lower.depth;
      Box upper = lower;
      widest->last = (widest->first + widest->last) / 2;
      upper.spans[static_cast<std::size_t>(widest - lower.spans.begin())].first = widest->last;
      add(std::move(lower));
      add(std::move(upper));
    }
    const Box& best = open_.top();
    bound.moves = best.moves >= kImpossible ? kUnlimited : best.moves;
    for (std::size_t axis = 0; axis < needs_.size(); ++axis) {
      const Span span = best.spans[axis];
      bound.best_edges.push_back((needs_[axis][span.first].edge + needs_[axis][span.last].edge) / 2);
    }
  }

 private:
  /// The edges from one Need's to another's.
  struct Span {
    std::size_t first = 0;
    std::size_t last = 0;

    [[nodiscard]] std::size_t cells() const { return last - first; }
  };

  /// A span for each axis, and the fewest moves with the edges anywhere in those.
  struct Box {
    std::vector<Span> spans;
    std::int64_t moves = 0;
    int depth = 0;
    int number = 0;

    /// Among equals the smaller box is split first. The order is total, so any heap gives the same result.
    bool operator>(const Box& other) const {
      return std::tuple(moves, -depth, number) > std::tuple(other.moves, -other.depth, other.number);
    }
  };

  void add(Box box) {
    departures_.assign(needs_.front().front().departures_by_bin.size(), 0);
    arrivals_ = departures_;
    for (std::size_t axis = 0; axis < needs_.size(); ++axis) {
      const Need& highest = needs_[axis][box.spans[axis].last];
      const Need& lowest = needs_[axis][box.spans[axis].first];
      box.moves = std::max({box.moves, highest.departures, lowest.arrivals});
      raise(departures_, highest.departures_by_bin);
      raise(arrivals_, lowest.arrivals_by_bin);
    }
    box.moves = std::max({box.moves, brought_in_ + sum_of(departures_), sum_of(arrivals_)});
    box.number = boxes_++;
    open_.push(std::move(box));
  }

  static void raise(std::vector<Count>& counts, const std::vector<Count>& others) {
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = std::max(counts[i], others[i]);
  }
  static std::int64_t sum_of(const std::vector<Count>& counts) {
    return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  }

  const std::vector<std::vector<Need>>& needs_;
  std::int64_t brought_in_;
  std::priority_queue<Box, std::vector<Box>, std::greater<>> open_;
  int boxes_ = 0;
  std::vector<Count> departures_;
  std::vector<Count> arrivals_;
};

/// Returns edges that lie apart from each other, those that need the fewest moves first.
std::vector<Share> promising_edges(std::vector<Need> needs, Share width) {
  // An edge at the very mean leaves the bins no slack, so the middle wins ties.
  const Share middle = needs[needs.size() / 2].edge;
  std::ranges::sort(needs, {}, [&](const Need& need) {
    return std::tuple(std::max(need.departures, need.arrivals), std::abs(need.edge - middle), need.edge);
  });
  std::vector<Share> edges;
  for (const Need& need : needs) {
    const auto near = [&](Share edge) { return std::abs(edge - need.edge) <= width / 16; };
    if (std::ranges::none_of(edges, near)) edges.push_back(need.edge);
  }
  return edges;
}

}  // namespace

std::int64_t rough_bound(const Placement& placement, const Band& band) {
  std::int64_t most = 0;
  for (const Band::Axis& axis : band.axes) {
    // The band holds the mean, so it cannot hold a bin that starts further than its width from that.
    const Share mean = band.mean(placement.loads(), axis);
    std::int64_t outside = 0;
    for (Bin bin = band.bins.first; bin < band.bins.last; ++bin) {
      const Amount size = axis.sizes[bin];
      if (size > 0 &&
          std::abs(share_in(placement.start_load(axis.dimension, bin), size) - mean) > band.width + 1)
        ++outside;
    }
    most = std::max(most, outside / 2);
  }
  return most;
}

BandBound bound_band(const Placement& placement, const Band& band) {
  BandBound bound;
  if (band.axes.empty()) return bound;
  const std::int64_t brought_in = moves_from_outside(placement, band.bins);
  std::vector<std::vector<Need>> needs;
  needs.reserve(band.axes.size());
  for (const Band::Axis& axis : band.axes) needs.push_back(needs_along(placement, band, axis, brought_in));
  EdgeSearch(needs, brought_in).run(bound);
  for (std::vector<Need>& own : needs) {
    // A search that ran out of splits may not have reached what one axis alone shows.
    std::int64_t fewest = kImpossible;
    for (std::size_t i = 1; i < own.size(); ++i)
      fewest = std::min(fewest, std::max(own[i].departures, own[i - 1].arrivals));
    bound.moves = fewest >= kImpossible ? kUnlimited : std::max(bound.moves, fewest);
    bound.edges.push_back(promising_edges(std::move(own), band.width));
  }
  return bound;
}

}  // namespace evenkeel::search
