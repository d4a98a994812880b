#pragma once

#include <vector>

#include "model/insight.h"
#include "model/plan.h"
#include "planner/steps/round.h"

namespace evenkeel::planner {

/// Gives each move, already in its wave, its reason. `broken` holds the rules that were broken at the start.
void give_reasons(const PlanningContext& context, const std::vector<BrokenRule>& broken,
                  const Table<WorkloadId, Motive>& motives, std::vector<Action>& moves);

}  // namespace evenkeel::planner
