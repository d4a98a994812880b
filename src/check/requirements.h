#pragma once

#include <vector>

#include "model/plan.h"
#include "model/planning_context.h"

/// Drains, repairs of broken rules and room for waiting work are a plan's requirements. They outrank
/// `--max-load` and `--survive`, so the checker must know where a plan really has one.
namespace evenkeel::check {

/// For each of PlanningContext::pools(), whether the plan may be meeting a requirement there: it moves a
/// workload that is on a drained node or breaks a rule that the policy mends, or work waits that one of the
/// nodes could hold. The answer rests on the cluster and the policy, never on an action's reason.
[[nodiscard]] std::vector<bool> groups_with_requirements(const PlanningContext& context, const Plan& plan);

}  // namespace evenkeel::check
