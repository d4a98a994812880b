#pragma once

#include <vector>

#include "model/insight.h"
#include "model/plan.h"
#include "planner/steps/round.h"

/// Words the reason that a plan shows beside each move.
namespace evenkeel::planner {

/// Gives a reason to each move that has none. The moves must already be in their waves. `broken` holds the
/// rules that were broken at the start.
void give_reasons(const PlanningContext& context, const std::vector<BrokenRule>& broken,
                  const Table<WorkloadId, Motive>& motives, std::vector<Action>& moves);

}  // namespace evenkeel::planner
