#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "model/plan.h"
#include "planner/explain/obstacles.h"
#include "planner/steps/round.h"

/// Plans for a descheduler policy. Its tasks name their own problems and limits, so they are worked through
/// greedily, in the policy's order, after the main search has ended.
namespace evenkeel::planner {

/// Counts how many of a task's counted workloads each domain holds.
class Crowding {
 public:
  /// A spread's skew is measured from the emptiest of `domains`.
  Crowding(const PlanningContext& context, const DeschedulingTask& task, const Positions& positions,
           const std::vector<std::int32_t>& domains);

  /// Returns how many other workloads would be beside `id` in the domain of `node`.
  [[nodiscard]] std::int64_t others(WorkloadId id, NodeId node) const;
  /// Returns whether `id` would be one too many in the domain of `node`.
  [[nodiscard]] bool crowds(WorkloadId id, NodeId node) const;

 private:
  [[nodiscard]] std::int32_t own_domain(WorkloadId id) const;

  const PlanningContext& context_;
  const DeschedulingTask& task_;
  const Positions& positions_;
  std::map<std::int32_t, std::int64_t> counts_;
  std::int64_t lowest_ = 0;
};

/// Works through a cluster's descheduling tasks on a round's placement, one legal move at a time, until none
/// is left to make. No move makes another task's problem worse, so the next plan does not take it back.
class TaskRun {
 public:
  /// `earlier` holds the plan's moves so far, and `budget` is how many more actions the plan may have.
  TaskRun(Round& round, const std::vector<Action>& earlier, std::int64_t budget);

  void run();
  /// Reports what the tasks left undone. Call it after run(), because making a FitAnalysis replaces the
  /// placement's targets.
  [[nodiscard]] std::vector<Finding> findings(FitAnalysis& analysis) const;

  /// The moves are in a legal order, and have their reasons.
  std::vector<Action> moves;
  std::vector<Action> evictions;
  bool met_a_limit = false;

 private:
  /// Scores a destination. Lower is better, and no value refuses the node.
  using Rank = std::function<std::optional<std::int64_t>(NodeId)>;
  /// The work that one task left undone.
  struct Leftover {
    Causes causes;
    /// These workloads may move, but no node suited them.
    std::vector<WorkloadId> stuck;
  };
  class NodeLoads;

  void evict(const DeschedulingTask& task);
  void rehome(const DeschedulingTask& task);
  void disperse(const DeschedulingTask& task);
  void shed(const DeschedulingTask& task);
  void shed_from(const DeschedulingTask& task, NodeId node, const std::vector<WorkloadId>& residents,
                 const NodeSet& under, NodeLoads& node_loads);
  void empty(const DeschedulingTask& task);
  /// Returns a destination for each of one node's `candidates`, or an empty list if any of them must stay.
  [[nodiscard]] std::vector<NodeId> homes_for(const DeschedulingTask& task,
                                              const std::vector<WorkloadId>& candidates,
                                              const std::vector<WorkloadId>& listed, const NodeSet& takers);

  /// Returns whether the workload is on a node that the policy selects, and has not been moved or evicted
  /// yet.
  [[nodiscard]] bool is_in_play(WorkloadId id) const;
  [[nodiscard]] bool passes(const std::vector<FilterId>& filters, NodeId node) const;
  [[nodiscard]] NodeId home(WorkloadId id) const { return positions_[id].value_or(NodeId{}); }
  [[nodiscard]] std::int64_t liking(WorkloadId id, NodeId node) const;
  [[nodiscard]] Share fullness(NodeId node) const;
  [[nodiscard]] Crowding crowding(const DeschedulingTask& task);
  // When one of these three refuses, it notes that in `left_` for the findings.
  [[nodiscard]] bool may_take(const DeschedulingTask& task, WorkloadId id);
  [[nodiscard]] bool is_within_limits(const DeschedulingTask& task, WorkloadId id);
  [[nodiscard]] std::optional<NodeId> destination(const DeschedulingTask& task, WorkloadId id,
                                                  const Rank& rank);
  bool try_move(const DeschedulingTask& task, WorkloadId id, const Rank& rank);
  void shift(WorkloadId id, NodeId to);
  void record(const DeschedulingTask& task, WorkloadId id, NodeId from);

  Round& round_;
  const ProblemMapping& mapping_;
  const PlanningContext& context_;
  const Cluster& cluster_;
  const DeschedulingTasks& tasks_;
  Positions positions_;
  std::int64_t budget_;
  std::set<WorkloadId> taken_;
  std::map<NodeId, std::int64_t> taken_from_;
  std::map<std::pair<const DeschedulingTask*, NodeId>, std::int64_t> taken_by_;
  std::map<std::string, std::int64_t> taken_of_;
  std::multimap<WorkloadId, const DeschedulingTask*> dispersals_;
  std::map<std::tuple<TopologyId, bool, bool, std::vector<FilterId>>, std::vector<std::int32_t>> domains_;
  std::map<const DeschedulingTask*, Leftover> left_;
};

}  // namespace evenkeel::planner
