#pragma once

#include <string>
#include <vector>

#include "model/insight.h"
#include "model/plan.h"
#include "planner/problem/problem_mapping.h"
#include "search/placement.h"

/// Answers questions about a placement in the model's terms: where a workload fits, why it does not, and
/// which rules are broken. `status`, `explain` and a plan's findings all rest on it.
namespace evenkeel::planner {

/// Asks the search's own terms, so that its answers agree with the plan. No question changes where an item
/// is.
class FitAnalysis {
 public:
  /// Replaces the placement's targets with the nodes' capacities. Both arguments must outlive the analysis.
  FitAnalysis(const ProblemMapping& mapping, search::Placement& placement);

  [[nodiscard]] const ProblemMapping& mapping() const { return mapping_; }
  /// Returns the other nodes that would take the workload, and the first obstacle on each of the rest.
  [[nodiscard]] FitResult options_for(WorkloadId workload);
  /// Returns the first obstacle to the workload on `node`, or nothing if the node would take it.
  [[nodiscard]] std::optional<Refusal> refusal_by(NodeId node, WorkloadId workload);
  /// Says what keeps a placed workload, or one that it must stay with, on its node. The text is empty if
  /// nothing does.
  [[nodiscard]] std::string hold_on(WorkloadId workload) const;

  [[nodiscard]] std::vector<BrokenRule> broken_rules() const;
  /// Places in turn the waiting workloads for which no room is kept yet, and returns where all of them are.
  /// Only those that find no room get a reason.
  [[nodiscard]] std::vector<Fate> seat_waiting_work();
  /// Returns the waiting workloads that find no room when all are placed in turn, each with the cause.
  [[nodiscard]] std::vector<WaitingWork> homeless_work();
  /// Returns the waiting workloads for which the placement keeps room.
  [[nodiscard]] std::vector<WorkloadId> waiting_with_room() const;
  /// Returns the protected workloads that `--allow` could free to move, on those nodes where `waiting` would
  /// then fit.
  [[nodiscard]] std::vector<WorkloadId> liftable_obstacles(WorkloadId waiting) const;
  /// Returns the work that failures would leave down.
  [[nodiscard]] FailoverReport failover();
  /// The same, once the waiting work that fits has started.
  [[nodiscard]] FailoverReport failover_with_waiting_work();

 private:
  [[nodiscard]] std::vector<WorkloadId> waiting_work() const;
  void seat_the_rest(const std::vector<WorkloadId>& waiting);
  /// Returns the first obstacle to a lifted item in `bin`, or nothing if the bin takes it.
  [[nodiscard]] std::optional<Refusal> refusal(Item item, Bin bin, Bin from);
  [[nodiscard]] std::optional<Refusal> shortage(Item item, Bin bin, Obstacle obstacle) const;

  const ProblemMapping& mapping_;
  search::Placement& placement_;
};

/// Lists the refusals, the most common first: "not enough cpu (b and c); cordoned (d)".
[[nodiscard]] std::string describe(const Cluster& cluster, const FitResult& options);

}  // namespace evenkeel::planner
