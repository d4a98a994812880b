#pragma once

#include <string>
#include <vector>

#include "planner/planner.h"

/// Joins the sizing of pools and the planning of moves into one plan. Nodes are opened, woken and closed
/// first, then work moves, and empty nodes are stopped last.
namespace evenkeel::planner {

/// The plan for a policy without power pools.
[[nodiscard]] Plan plan_moves(const PlanningContext& context, const Runtime& runtime);
/// The actions that `--drain` and `--open` ask for, all in the first wave.
[[nodiscard]] std::vector<Action> requested_closures(const PlanningContext& context);
/// Sizes the pools, and then plans the moves among the nodes that are left.
[[nodiscard]] Plan plan_with_power(const PlanningContext& context, const Runtime& runtime);
/// A sentence on why the node is on, or off. It is empty if there are no power pools.
[[nodiscard]] std::string explain_power(const PlanningContext& context, const Plan& plan, NodeId node);

}  // namespace evenkeel::planner
