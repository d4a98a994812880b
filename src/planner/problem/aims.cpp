#include "planner/problem/aims.h"

namespace evenkeel::planner {

static_assert(kFull == search::kFullShare);

Amount ceiling_of(const ProblemMapping& mapping, std::size_t axis, Bin bin, Ceiling ceiling) {
  const Axis& own = mapping.axes()[axis];
  const Amount capacity = mapping.capacity(axis, bin);
  if (own.limited && ceiling == Ceiling::kMaxLoad)
    return amount_within(mapping.context().policy().max_load, capacity);
  // Busy processors slow work down and configured sizes are only promises, but memory in use must fit.
  const bool memory_in_use = own.metric == LoadMetric{kMemory, Figure::kMeasured};
  return own.fitted || (own.limited && memory_in_use) ? capacity : search::kUnlimited;
}

Share bulk_of(const ProblemMapping& mapping, Item item, Bin bin) {
  Share largest = 0;
  for (std::size_t axis = 0; axis < mapping.axes().size(); ++axis) {
    largest = std::max(largest, share_of(mapping.problem().demand(item)[axis], mapping.capacity(axis, bin)));
  }
  return largest;
}

search::Targets capped(const ProblemMapping& mapping, Ceiling ceiling) {
  search::Targets targets;
  for (std::size_t axis = 0; axis < mapping.axes().size(); ++axis) {
    search::Dimension& dimension = targets.dimensions.emplace_back(mapping.problem().bins);
    dimension.capped = mapping.axes()[axis].limited || mapping.axes()[axis].fitted;
    for (Bin bin = 0; bin < mapping.problem().bins; ++bin)
      dimension.cap[bin] = ceiling_of(mapping, axis, bin, ceiling);
  }
  return targets;
}

void penalise_axis(const ProblemMapping& mapping, const search::Placement& placement, std::size_t axis,
                   search::Targets& targets) {
  std::vector<Amount> sizes;
  Amount largest = 1;
  for (Bin bin = 0; bin < mapping.problem().bins; ++bin) {
    const Amount capacity = mapping.capacity(axis, bin);
    sizes.push_back(capacity);
    // A node without a limit has the largest possible capacity, which must not set the scale for the others.
    largest = std::max({largest, capacity < kLargestAmount ? capacity : 0, placement.start_load(axis, bin)});
  }
  for (const Item item : mapping.exemplars()) largest = std::max(largest, placement.demand(item)[axis]);
  targets.dimensions[axis].weigh_by_size(sizes, largest);
}

search::Targets overfillable(const ProblemMapping& mapping, const search::Placement& placement,
                             Ceiling ceiling) {
  search::Targets targets = capped(mapping, ceiling);
  for (std::size_t axis = 0; axis < mapping.axes().size(); ++axis) {
    search::Dimension& dimension = targets.dimensions[axis];
    if (!dimension.capped) continue;
    penalise_axis(mapping, placement, axis, targets);
    dimension.capped = false;
    for (Bin bin = 0; bin < mapping.problem().bins; ++bin) {
      if (placement.loads().load(axis, bin) > dimension.cap[bin] || dimension.cap[bin] == 0) {
        dimension.capped = true;
      } else {
        dimension.high[bin] = std::exchange(dimension.cap[bin], search::kUnlimited);
      }
    }
  }
  return targets;
}

search::Targets banded(const ProblemMapping& mapping, const search::Placement& placement, Ceiling ceiling) {
  search::Targets targets = capped(mapping, ceiling);
  for (std::size_t axis = 0; axis < mapping.axes().size(); ++axis) {
    if (!mapping.axes()[axis].balanced) continue;
    penalise_axis(mapping, placement, axis, targets);
    targets.dimensions[axis].floored = true;
  }
  return targets;
}

search::Band band_of(const ProblemMapping& mapping, BinRange bins, Share width) {
  search::Band band{.bins = bins, .width = width};
  for (std::size_t axis = 0; axis < mapping.axes().size(); ++axis) {
    if (!mapping.axes()[axis].balanced) continue;
    std::vector<Amount> sizes(bins.last);
    for (Bin bin = bins.first; bin < bins.last; ++bin) sizes[bin] = mapping.capacity(axis, bin);
    band.axes.push_back({axis, std::move(sizes)});
  }
  return band;
}

void aim_at_few_moves(const ProblemMapping& mapping, search::Placement& placement, Ceiling ceiling) {
  search::Targets targets = banded(mapping, placement, ceiling);
  targets.squared = true;
  targets.moves_first = true;
  placement.loads().set_targets(std::move(targets));
  for (const PoolBins& pool : mapping.pools())
    band_of(mapping, pool.all, 0).pin_around_mean(placement.loads());
}

}  // namespace evenkeel::planner
