#pragma once

#include <string>
#include <vector>

#include "model/cluster.h"

/// Limits on what is configured on a node. Each is one more resource that must fit. On a node that is already
/// over a limit, some workloads are marked as misplaced, so that a plan mends that.
namespace evenkeel {

/// Limits the requests for `resource` to `percent` of each node's capacity. Zero sets no limit.
void limit_overcommit(ResourceId resource, std::int64_t percent, Cluster& cluster);

/// Returns the resources that stand for limits.
[[nodiscard]] std::vector<ResourceId> overcommit_limits(const Cluster& cluster);
/// Names the limit of one node: "memory overcommit limit of a".
[[nodiscard]] std::string limit_in_words(const Cluster& cluster, ResourceId limit, NodeId node);

/// Returns the fewest workloads whose leaving brings each node within the limit, with the workloads at
/// `positions`. The least protected go first, and only those with an `open` node to go to.
[[nodiscard]] std::vector<WorkloadId> excess_workloads(const Cluster& cluster, ResourceId limit,
                                                       const Positions& positions, const NodeSet& open);

/// Whether the filter only marks one of excess_workloads(), as the cluster was observed. After any move other
/// workloads may be the excess, and the mark no longer applies.
[[nodiscard]] bool marks_excess(const Filter& filter);

}  // namespace evenkeel
