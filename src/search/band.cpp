#include "search/band.h"

namespace evenkeel::search {
namespace {

__extension__ using Wide = __int128;

Share clamped(Wide share) {
  constexpr Share kLargest = 1000 * kFullShare;
  return static_cast<Share>(std::clamp<Wide>(share, -kLargest, kLargest));
}

}  // namespace

Share share_in(Amount load, Amount size) { return clamped(Wide{load} * kFullShare / size); }

Amount load_at(Share share, Amount size) {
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

bool Band::holds(const Loads& loads) const {
  return std::ranges::all_of(axes, [&](const Axis& axis) {
    Share low = kUnlimited;
    Share high = -kUnlimited;
    for (Bin bin = bins.first; bin < bins.last; ++bin) {
      if (axis.sizes[bin] <= 0) continue;
      const Share share = share_in(loads.load(axis.dimension, bin), axis.sizes[bin]);
      low = std::min(low, share);
      high = std::max(high, share);
    }
    return high - low <= width;
  });
}

}  // namespace evenkeel::search
