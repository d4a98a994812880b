#pragma once

#include <set>
#include <string>
#include <vector>

#include "planner/fleet/purchase.h"

/// Spreads a purchase over the zones, and adds the spare nodes that let it survive a loss.
namespace evenkeel::planner {

struct SitedNode {
  BoughtNode node;
  NodeId model{};
};

struct SitedFleet {
  /// A spare has no items.
  std::vector<SitedNode> nodes;
  std::vector<std::string> notes;
};

/// For each node that a loss takes, some spare outside that loss holds all its work. That is simple to act
/// on, but may cost more than the least. Spares are of `types`, or of any type if that is empty.
[[nodiscard]] SitedFleet site_nodes(const Cluster& cluster, const Market& market, Purchase purchase,
                                    const FleetWishes& wishes, const std::set<const MachineType*>& types);

}  // namespace evenkeel::planner
