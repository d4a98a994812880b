#pragma once

#include "model/plan.h"
#include "model/planning_context.h"

/// Decides when a held plan gives way to a fresh one. A person needs time to read a plan, so it stays while
/// it does good, even if the fresh one would do slightly more.
namespace evenkeel::daemon {

/// Both plans must be legal on the context's cluster.
[[nodiscard]] bool is_still_useful(const PlanningContext& context, const Plan& held, const Plan& fresh);

}  // namespace evenkeel::daemon
