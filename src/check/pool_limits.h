#pragma once

#include <vector>

#include "check/checker.h"

/// The check of what a power pool's settings promise: its sizes, floors and timers, and the nodes that it
/// leaves alone. What makes an action unsafe whoever asks for it is the subject of check/power.h.
namespace evenkeel::check {

struct PoolVerdict {
  std::vector<Violation> violations;
  /// Whether the plan shrinks a pool that must keep room for a failure by more than its sizes force it to.
  bool must_survive = false;
};

/// Judges the actions that close and open spare nodes, switch nodes and grow pools, which check_power() must
/// have passed. It finds nothing under Policy::overrides_pools.
[[nodiscard]] PoolVerdict check_pool_limits(const PlanningContext& context, const Plan& plan,
                                            Coverage coverage);

}  // namespace evenkeel::check
