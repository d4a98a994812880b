#pragma once

#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/policy.h"

/// How load is added up and compared with capacity. All of it is integer arithmetic, so that the planner and
/// the checker agree exactly.
namespace evenkeel {

/// One way to add up a node's load: a resource, as requested or as measured.
struct LoadMetric {
  ResourceId resource{};
  Figure figure = Figure::kRequested;

  bool operator==(const LoadMetric&) const = default;
};

/// A workload without a reading counts at its request, never as idle.
[[nodiscard]] Amount amount_of(const Cluster& cluster, WorkloadId workload, LoadMetric metric);
/// What a node uses with no workload on it.
[[nodiscard]] Amount own_amount(const Node& node, LoadMetric metric);
/// Each node's load, its own use included, with the workloads at `positions`.
[[nodiscard]] Table<NodeId, Amount> loads(const Cluster& cluster, const Positions& positions,
                                          LoadMetric metric);

/// `amount` as a share of `capacity`, rounded down. The share is zero where there is no capacity.
[[nodiscard]] Share share_of(Amount amount, Amount capacity);
/// The largest amount that is at most `share` of `capacity`.
[[nodiscard]] Amount amount_within(Share share, Amount capacity);

struct Extent {
  NodeId lowest{};
  NodeId highest{};
  Share low = 0;
  Share high = 0;

  [[nodiscard]] Share spread() const { return high - low; }
};

/// The lowest and highest load among those of `nodes` that have the resource.
[[nodiscard]] Extent extent_of(const Cluster& cluster, const Table<NodeId, Amount>& load, ResourceId resource,
                               const std::vector<NodeId>& nodes);

/// The nodes that hold more than per-node and dormant workloads.
[[nodiscard]] NodeSet nodes_in_use(const Cluster& cluster, const Positions& positions);

}  // namespace evenkeel
