#pragma once

#include <array>
#include <vector>

#include "model/cluster.h"

/// Finds the sets of nodes that can exchange work, so that no load is compared with one that it cannot
/// affect.
namespace evenkeel {

/// Movable work that is confined to the same nodes.
struct ConfinedWork {
  std::vector<FilterId> filters;
  /// A node that has none of one of these, such as a GPU, cannot take the work.
  std::vector<ResourceId> devices;
  /// The summed requests for processors and memory, and the number of workloads.
  std::array<double, 3> size{};

  [[nodiscard]] bool may_run_on(const Cluster& cluster, NodeId node) const;
};

/// Sets Node::node_set. Work joins those of its nodes of which it would fill a tenth, or on which it is half
/// of all the work that may run there. One small pod that tolerates every taint thus joins no sets. The
/// result does not depend on where the work is, and so holds after any plan.
void find_node_sets(Cluster& cluster, const std::vector<ConfinedWork>& work);

/// Sets Node::outside_spread and Node::node_set from the placed work. A node that work cannot use stays empty
/// however the rest is arranged, so balancing must not chase it. The third resource must count workloads.
void find_usable_nodes(Cluster& cluster);

}  // namespace evenkeel
