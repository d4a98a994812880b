#include "search/band_bound.h"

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
    const auto enough = std::ranges::lower_bound(sums_, amount);
    return enough == sums_.end() ? kImpossible : enough - sums_.begin() + 1;
  }

 private:
  std::vector<Amount> sums_;
};

/// The moves needed with the band's lower edge at `edge`. As the edge rises, fewer items must leave full bins
/// and more must arrive in empty ones.
struct Need {
  Share edge = 0;
  std::int64_t departures = 0;
  std::int64_t arrivals = 0;
};

std::vector<Need> needs_along(const Placement& placement, const Band& band, const Band::Axis& axis) {
  const std::size_t d = axis.dimension;
  const BinRange range = band.bins;
  std::vector<Largest> own(range.size());
  std::vector<Amount> start(range.size());
  Largest any;
  std::int64_t brought_in = 0;
  for (Bin bin = range.first; bin < range.last; ++bin) {
    start[bin - range.first] += placement.fixed_load(d, bin);
    for (const Item item : placement.items_in(bin)) {
      const ItemSpec& spec = placement.spec(item);
      const Amount demand = placement.demand(item)[d];
      any.add(demand, spec.moves);
      if (range.contains(spec.origin)) {
        own[spec.origin - range.first].add(demand, spec.moves);
        start[spec.origin - range.first] += demand;
      } else {
        brought_in += spec.moves;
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
    Amount lacking = 0;
    for (std::size_t i = 0; i < range.size(); ++i) {
      const Amount size = axis.sizes[range.first + i];
      if (size <= 0) continue;
      const Amount lacks = std::max<Amount>(0, load_at(need.edge, size) - start[i]);
      need.departures += own[i].moves_for(start[i] - load_at(need.edge + band.width + 1, size) + 1);
      need.arrivals += any.moves_for(lacks);
      lacking = std::min(kUnlimited, lacking + lacks);
    }
    need.arrivals = std::max(need.arrivals, any.moves_for(lacking));
    needs.push_back(need);
  }
  return needs;
}

}  // namespace

BandBound bound_band(const Placement& placement, const Band& band) {
  BandBound bound;
  for (const Band::Axis& axis : band.axes) {
    std::vector<Need> needs = needs_along(placement, band, axis);
    std::int64_t fewest = kImpossible;
    for (std::size_t i = 1; i < needs.size(); ++i) {
      fewest = std::min(fewest, std::max(needs[i].departures, needs[i - 1].arrivals));
    }
    bound.moves = fewest >= kImpossible ? kUnlimited : std::max(bound.moves, fewest);

    // An edge at the very mean leaves the bins no slack, so the middle wins ties.
    const Share middle = needs[needs.size() / 2].edge;
    std::ranges::sort(needs, {}, [&](const Need& need) {
      return std::tuple(std::max(need.departures, need.arrivals), std::abs(need.edge - middle), need.edge);
    });
    std::vector<Share>& edges = bound.edges.emplace_back();
    for (const Need& need : needs) {
      const auto near = [&](Share edge) { return std::abs(edge - need.edge) <= band.width / 16; };
      if (std::ranges::none_of(edges, near)) edges.push_back(need.edge);
    }
  }
  return bound;
}

}  // namespace evenkeel::search
