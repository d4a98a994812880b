#pragma once

#include <vector>

#include "model/plan.h"
#include "model/planning_context.h"

namespace evenkeel::planner {

/// Numbers the waves of `moves`, from `first_wave`, and sorts them by it. The moves must be legal one
/// after another. Each then goes in the earliest wave in which no earlier move is in its way.
[[nodiscard]] std::vector<Action> into_waves(const PlanningContext& context, std::vector<Action> moves,
                                             std::int32_t first_wave);

}  // namespace evenkeel::planner
