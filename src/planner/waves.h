#pragma once

#include <vector>

#include "model/plan.h"
#include "model/planning_context.h"

/// Turns a sequence of moves into waves. The moves of a wave may run at once and finish in any order.
namespace evenkeel::planner {

/// Numbers the waves of `moves`, from `first_wave`, and sorts them by it. The moves must be legal one
/// after another. Each then goes in the earliest wave in which no earlier move is in its way.
[[nodiscard]] std::vector<Action> into_waves(const PlanningContext& context, std::vector<Action> moves,
                                             std::int32_t first_wave);

/// Sets Action::passes_max_load on each move that fills its destination beyond the limit, counting the
/// arrivals before it in its wave and the departures of earlier waves. The moves must be in wave order.
void mark_overloads(const PlanningContext& context, std::vector<Action>& moves);

}  // namespace evenkeel::planner
