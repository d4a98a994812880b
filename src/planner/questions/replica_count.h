#pragma once

#include <vector>

#include "model/insight.h"
#include "model/planning_context.h"

/// Counts how many replicas of one workload could start while nothing else moves.
namespace evenkeel::planner {

struct ReplicaCount {
  std::int64_t total = 0;
  Table<NodeId, std::int64_t> on_node;
  /// The nodes in an order in which replicas may arrive. It is empty if any order will do.
  std::vector<NodeId> arrivals;
  /// No arrangement of the other work makes room for more.
  std::int64_t ceiling = 0;
  /// The first obstacle to one more on each node, the most common first.
  std::vector<Refusal> limited_by;
};

/// Fills the nodes to capacity, and to `--max-load` if that is below 100%. Where the order of arrival
/// matters, it tries several and returns the best. `replica` must be waiting.
[[nodiscard]] ReplicaCount count_replicas(const PlanningContext& context, const Positions& positions,
                                          WorkloadId replica);

}  // namespace evenkeel::planner
