#pragma once

#include <string>
#include <vector>

#include "model/insight.h"
#include "planner/problem/problem_mapping.h"
#include "search/placement.h"

namespace evenkeel::planner {

/// Reads a placement back in the model's terms. Every question leaves the placement as it was.
class FitAnalysis {
 public:
  FitAnalysis(const ProblemMapping& mapping, search::Placement& placement);

  [[nodiscard]] const ProblemMapping& mapping() const { return mapping_; }
  /// The first obstacle on each node other than the workload's own.
  [[nodiscard]] FitResult options_for(WorkloadId workload);
  [[nodiscard]] std::optional<Refusal> refusal_by(NodeId node, WorkloadId workload);
  /// What keeps a placed workload, or one that it must stay with, on its node. Empty if nothing does.
  [[nodiscard]] std::string hold_on(WorkloadId workload) const;

  [[nodiscard]] std::vector<BrokenRule> broken_rules() const;
  /// The waiting workloads that find no room when all are placed in turn, and why.
  [[nodiscard]] std::vector<WaitingWork> homeless_work();
  [[nodiscard]] std::vector<WorkloadId> waiting_with_room() const;
  /// The work that only a protection with a flag keeps on nodes where a waiting workload would then fit.
  [[nodiscard]] std::vector<WorkloadId> liftable_obstacles(WorkloadId waiting) const;
  [[nodiscard]] std::vector<NodeId> irreplaceable_nodes();

 private:
  /// For a lifted item. Nothing if the bin takes it.
  [[nodiscard]] std::optional<Refusal> refusal(Item item, Bin bin, Bin from);
  [[nodiscard]] std::optional<Refusal> shortage(Item item, Bin bin, Obstacle obstacle) const;

  const ProblemMapping& mapping_;
  search::Placement& placement_;
};

/// "not enough cpu (b and c); cordoned (d)", the most common cause first.
[[nodiscard]] std::string describe(const Cluster& cluster, const FitResult& options);

}  // namespace evenkeel::planner
