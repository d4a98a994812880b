#pragma once

#include <vector>

#include "check/checker.h"

/// The check of `--survive` and of a pool's `survive`. Whether the work of failed nodes fits on the others
/// is a packing problem, which the planner answers greedily. The checker bounds the answer from both sides
/// instead, and objects only where the plan is certain to leave more work without a node than any greedy
/// placement did before it.
namespace evenkeel::check {

/// Judges the moves under `--survive`. The context must have the plan's spare nodes closed and opened.
[[nodiscard]] std::vector<Violation> check_survival_of_moves(const PlanningContext& context,
                                                             const Plan& plan);

/// Judges the closing of spare nodes. Both contexts have the plan's spare nodes opened, and `after` also has
/// them closed.
[[nodiscard]] std::vector<Violation> check_survival_of_closures(const PlanningContext& before,
                                                                const PlanningContext& after,
                                                                const Plan& plan);

}  // namespace evenkeel::check
