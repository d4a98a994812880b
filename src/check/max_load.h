#pragma once

#include <vector>

#include "check/checker.h"

/// The check of `--max-load`.
namespace evenkeel::check {

/// Reports each move that fills its destination beyond the limit. Room at a source is free only in the next
/// wave. A move that says it passes the limit may do so, but a whole plan must then meet a requirement among
/// the same nodes, since the planner passes the limit for nothing else. The moves must all be possible.
[[nodiscard]] std::vector<Violation> check_max_load(const PlanningContext& context, const Plan& plan,
                                                    Coverage coverage);

}  // namespace evenkeel::check
