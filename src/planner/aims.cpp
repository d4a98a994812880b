#include "planner/aims.h"

namespace evenkeel::planner {

static_assert(kFull == search::kFullShare);

Amount ceiling_of(const Layout& layout, std::size_t axis, Bin bin, Ceiling ceiling) {
  const Axis& own = layout.axes()[axis];
  const Amount capacity = layout.capacity(axis, bin);
  if (own.limited && ceiling == Ceiling::kMaxLoad)
    return amount_within(layout.scope().policy().max_load, capacity);
  // Busy processors slow work down and configured sizes are only promises, but memory in use must fit.
  const bool memory_in_use = own.gauge == Gauge{kMemory, Figure::kMeasured};
  return own.fitted || (own.limited && memory_in_use) ? capacity : search::kUnlimited;
}

Share bulk_of(const Layout& layout, Item item, Bin bin) {
  Share largest = 0;
  for (std::size_t axis = 0; axis < layout.axes().size(); ++axis) {
    largest = std::max(largest, share_of(layout.problem().demand(item)[axis], layout.capacity(axis, bin)));
  }
  return largest;
}

search::Targets capped(const Layout& layout, Ceiling ceiling) {
  search::Targets targets;
  for (std::size_t axis = 0; axis < layout.axes().size(); ++axis) {
    search::Dimension& dimension = targets.dimensions.emplace_back(layout.problem().bins);
    dimension.capped = layout.axes()[axis].limited || layout.axes()[axis].fitted;
    for (Bin bin = 0; bin < layout.problem().bins; ++bin)
      dimension.cap[bin] = ceiling_of(layout, axis, bin, ceiling);
  }
  return targets;
}

void price_axis(const Layout& layout, const search::Placement& placement, std::size_t axis,
                search::Targets& targets) {
  std::vector<Amount> sizes;
  Amount largest = 1;
  for (Bin bin = 0; bin < layout.problem().bins; ++bin) {
    const Amount capacity = layout.capacity(axis, bin);
    sizes.push_back(capacity);
    // A node without a limit says nothing about the scale of the others.
    largest = std::max({largest, capacity < kLargestAmount ? capacity : 0, placement.start_load(axis, bin)});
  }
  for (const Item item : layout.exemplars()) largest = std::max(largest, placement.demand(item)[axis]);
  targets.dimensions[axis].weigh_by_size(sizes, largest);
}

search::Targets overfillable(const Layout& layout, const search::Placement& placement, Ceiling ceiling) {
  search::Targets targets = capped(layout, ceiling);
  for (std::size_t axis = 0; axis < layout.axes().size(); ++axis) {
    search::Dimension& dimension = targets.dimensions[axis];
    if (!dimension.capped) continue;
    price_axis(layout, placement, axis, targets);
    dimension.capped = false;
    for (Bin bin = 0; bin < layout.problem().bins; ++bin) {
      if (placement.loads().load(axis, bin) > dimension.cap[bin] || dimension.cap[bin] == 0) {
        dimension.capped = true;
      } else {
        dimension.high[bin] = std::exchange(dimension.cap[bin], search::kUnlimited);
      }
    }
  }
  return targets;
}

search::Targets banded(const Layout& layout, const search::Placement& placement, Ceiling ceiling) {
  search::Targets targets = capped(layout, ceiling);
  for (std::size_t axis = 0; axis < layout.axes().size(); ++axis) {
    if (!layout.axes()[axis].balanced) continue;
    price_axis(layout, placement, axis, targets);
    targets.dimensions[axis].floored = true;
  }
  return targets;
}

search::Band band_of(const Layout& layout, BinRange bins, Share width) {
  search::Band band{.bins = bins, .width = width};
  for (std::size_t axis = 0; axis < layout.axes().size(); ++axis) {
    if (!layout.axes()[axis].balanced) continue;
    std::vector<Amount> sizes(bins.last);
    for (Bin bin = bins.first; bin < bins.last; ++bin) sizes[bin] = layout.capacity(axis, bin);
    band.axes.push_back({axis, std::move(sizes)});
  }
  return band;
}

void aim_at_few_moves(const Layout& layout, search::Placement& placement, Ceiling ceiling) {
  search::Targets targets = banded(layout, placement, ceiling);
  targets.squared = true;
  targets.moves_first = true;
  placement.loads().set_targets(std::move(targets));
  for (const PoolBins& pool : layout.pools()) band_of(layout, pool.all, 0).pin_around_mean(placement.loads());
}

}  // namespace evenkeel::planner
