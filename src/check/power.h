#pragma once

#include <vector>

#include "check/checker.h"

/// The check of what makes an action on a node's power unsafe or impossible, whoever asks for it. A pool's
/// sizes and timers, which an operator may override by naming a node, are the subject of check/pool_limits.h.
namespace evenkeel::check {

/// Judges the actions that close and open spare nodes, switch nodes, and grow pools.
[[nodiscard]] std::vector<Violation> check_power(const PlanningContext& context, const Plan& plan);

}  // namespace evenkeel::check
