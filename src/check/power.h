#pragma once

#include <vector>

#include "check/checker.h"

namespace evenkeel::check {

/// Judges the actions that close and open spare nodes, switch nodes, and grow pools.
[[nodiscard]] std::vector<Violation> check_power(const PlanningContext& context, const Plan& plan);

}  // namespace evenkeel::check
