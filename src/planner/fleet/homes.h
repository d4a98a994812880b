#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/planning_context.h"

/// A fleet's nodes do not exist yet, so rules by zone, and rules that keep work together, cannot be judged
/// while it is packed. They are settled beforehand on today's nodes, whose room is ignored. Each workload
/// gets a home there, and in the fleet it keeps that home's zone and its companions.
namespace evenkeel::planner {

struct Homes {
  /// This is unset for a workload that none of those rules concerns.
  Positions node;
  /// The workloads that no node takes, each with the rule in its way.
  std::map<WorkloadId, RuleId> refused;
  std::set<RuleId> left_broken;
  /// Says of each rule whether it is by host.
  Table<RuleId, bool> by_host;
  /// Workloads with the same leader must share a node.
  Table<WorkloadId, WorkloadId> leader;
};

/// A workload's home is its own node wherever the rules allow that.
[[nodiscard]] Homes find_homes(const PlanningContext& context, const std::vector<WorkloadId>& work);

}  // namespace evenkeel::planner
