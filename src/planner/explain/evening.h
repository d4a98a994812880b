#pragma once

#include <optional>
#include <vector>

#include "model/plan.h"
#include "model/planning_context.h"
#include "planner/steps/round.h"

/// Tells which resource a move for balance truly evens out, so that its reason claims no more than that.
namespace evenkeel::planner {

/// A resource, and how full a move's two nodes are of it before the plan.
struct EvenedLoad {
  ResourceId resource{};
  Share from = 0;
  Share to = 0;
};

/// Returns an entry for each move. It names a resource only if all of these hold for that resource:
/// - before the plan the source is fuller than the destination, also in whole percent;
/// - after the moves before it that is still so, and the move narrows the gap between the two;
/// - neither the move, nor the moves for balance together, widen the pool's spread or raise its peak.
/// Of several such resources it names the one with the widest gap.
[[nodiscard]] std::vector<std::optional<EvenedLoad>> evened_loads(const PlanningContext& context,
                                                                  const Table<WorkloadId, Motive>& motives,
                                                                  const std::vector<Action>& moves);

}  // namespace evenkeel::planner
