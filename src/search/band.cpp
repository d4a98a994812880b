#include "search/band.h"

namespace evenkeel::search {
namespace {

__extension__ using Wide = __int128;

Share clamped(Wide share) {
  constexpr Share kLargest = 1000 * kFullShare;
  return static_cast<Share>(std::clamp<Wide>(share, -kLargest, kLargest));
}

struct ShareRange {
  Share low = kUnlimited;
  Share high = -kUnlimited;

  [[nodiscard]] Share spread() const { return std::max<Share>(0, high - low); }
};

ShareRange range_of(const Loads& loads, BinRange bins, const Band::Axis& axis) {
  ShareRange range;
  for (Bin bin = bins.first; bin < bins.last; ++bin) {
    if (axis.sizes[bin] <= 0) continue;
    const Share share = share_in(loads.load(axis.dimension, bin), axis.sizes[bin]);
    range = {std::min(range.low, share), std::max(range.high, share)};
  }
  return range;
}

}  // namespace

Share share_in(Amount load, Amount size) { return clamped(Wide{load} * kFullShare / size); }

Amount load_at(Share share, Amount size) {
  // Division is many times quicker in 64 bits, which hold nearly every product.
  if (Amount exact = 0; !__builtin_mul_overflow(share, size, &exact))
    return exact > 0 ? (exact - 1) / kFullShare + 1 : exact / kFullShare;
  const Wide product = Wide{share} * size;
  const Wide load = product > 0 ? (product + kFullShare - 1) / kFullShare : product / kFullShare;
  return static_cast<Amount>(std::clamp<Wide>(load, -kUnlimited, kUnlimited));
}

Share Band::mean(const Loads& loads, const Axis& axis) const {
  Wide load = 0;
  Wide size = 0;
  for (Bin bin = bins.first; bin < bins.last; ++bin) {
    if (axis.sizes[bin] <= 0) continue;
    load += loads.load(axis.dimension, bin);
    size += axis.sizes[bin];
  }
  return size == 0 ? 0 : clamped(load * kFullShare / size);
}

void Band::pin(Loads& loads, const Axis& axis, Share low) const {
  for (Bin bin = bins.first; bin < bins.last; ++bin) {
    const Amount size = axis.sizes[bin];
    if (size > 0) loads.set_band(axis.dimension, bin, load_at(low, size), load_at(low + width + 1, size) - 1);
  }
}

void Band::pin_around_mean(Loads& loads) const {
  for (const Axis& axis : axes) pin(loads, axis, mean(loads, axis) - width / 2);
}

void Band::recentre(Loads& loads) const {
  // The miss is convex in the lower edge, so it is least at a weighted median of the edges at
  // which a bin enters or leaves the band.
  std::vector<std::pair<Share, std::int64_t>> edges;
  for (const Axis& axis : axes) {
    edges.clear();
    std::int64_t half = 0;
    for (Bin bin = bins.first; bin < bins.last; ++bin) {
      if (axis.sizes[bin] <= 0) continue;
      const Share share = share_in(loads.load(axis.dimension, bin), axis.sizes[bin]);
      const std::int64_t weight = loads.stress_on(axis.dimension, bin);
      edges.emplace_back(share - width, weight);
      edges.emplace_back(share, weight);
      half += weight;
    }
    if (edges.empty()) continue;
    std::ranges::sort(edges);
    std::size_t at = 0;
    for (half -= edges[0].second; half > 0; half -= edges[at].second) ++at;
    const Share low = half == 0 ? (edges[at].first + edges[at + 1].first) / 2 : edges[at].first;
    const Share middle = mean(loads, axis);
    pin(loads, axis, std::clamp(low, middle - width, middle));
  }
}

void Band::confine(const Loads& loads, Targets& targets) const {
  Share widest = 0;
  for (const Axis& axis : axes) widest = std::max(widest, range_of(loads, bins, axis).spread());
  for (const Axis& axis : axes) {
    const ShareRange range = range_of(loads, bins, axis);
    const Share room = (widest - range.spread()) / 2;
    Dimension& dimension = targets.dimensions[axis.dimension];
    dimension.capped = true;
    dimension.floor.resize(dimension.cap.size(), -kUnlimited);
    for (Bin bin = bins.first; bin < bins.last; ++bin) {
      const Amount size = axis.sizes[bin];
      if (size <= 0) continue;
      dimension.cap[bin] = std::min(dimension.cap[bin], load_at(range.high + room + 1, size) - 1);
      dimension.floor[bin] = std::min(loads.load(axis.dimension, bin), load_at(range.low - room, size));
    }
  }
}

bool Band::holds(const Loads& loads) const {
  return std::ranges::all_of(axes,
                             [&](const Axis& axis) { return range_of(loads, bins, axis).spread() <= width; });
}

}  // namespace evenkeel::search
