#pragma once

#include <vector>

#include "model/plan.h"
#include "model/planning_context.h"

/// Says what becomes of each waiting workload: where it fits and from when, or what it lacks.
namespace evenkeel::planner {

class FitAnalysis;

/// `analysis` must be of the placement at the plan's end.
[[nodiscard]] std::vector<Fate> fates_after(const Plan& plan, FitAnalysis& analysis);

/// The same for a plan that also opens and wakes nodes, whose waiting work is placed afresh.
[[nodiscard]] std::vector<Fate> fates_after(const Plan& plan, const PlanningContext& context);

[[nodiscard]] std::vector<Fate> fates_as_it_stands(const PlanningContext& context);

}  // namespace evenkeel::planner
