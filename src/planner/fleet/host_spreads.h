#pragma once

#include <vector>

#include "planner/fleet/purchase.h"

/// A spread by host limits how far the nodes' counts differ, so what one node may hold depends on how many
/// are bought. A limit of its skew on each node is always safe, but may take a node for every replica.
namespace evenkeel::planner {

/// Like buy(), but it also tries higher limits and then evens the counts out. It returns the cheapest
/// purchase that keeps every spread.
[[nodiscard]] Purchase buy_with_level_spreads(const Cluster& cluster, const std::vector<FleetItem>& items,
                                              const std::vector<Supply>& supplies,
                                              const PurchaseEffort& effort, const Stopped& stop);

}  // namespace evenkeel::planner
