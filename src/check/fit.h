#pragma once

#include <vector>

#include "model/planning_context.h"

/// Whether a single workload could start on a node, as far as closures, filters and capacity go. Rules over
/// groups of workloads are the subject of check/rules.h.
namespace evenkeel::check {

/// Whether the node is open to arrivals and passes every filter of the workload.
[[nodiscard]] bool is_eligible(const PlanningContext& context, WorkloadId workload, NodeId node);

/// Whether a hard rule binds or counts the workload, so that where it fits depends on where others are.
[[nodiscard]] bool has_hard_rule(const Cluster& cluster, WorkloadId workload);

/// Whether the workload waits for a node, and what it needs is known.
[[nodiscard]] bool awaits_room(const Cluster& cluster, WorkloadId workload);

/// The capacity that each node has left, in each of PlanningContext::fitted(). The context must outlive it.
class FreeRoom {
 public:
  FreeRoom(const PlanningContext& context, const Positions& positions);

  /// What is left on the node in the fitted metric at position `metric`. An overfull node has zero.
  [[nodiscard]] Amount left(std::size_t metric, NodeId node) const { return left_[metric][node]; }
  /// Whether the node is eligible for the workload and has room for it.
  [[nodiscard]] bool takes(WorkloadId workload, NodeId node) const;

 private:
  const PlanningContext* context_;
  std::vector<Table<NodeId, Amount>> left_;
};

}  // namespace evenkeel::check
