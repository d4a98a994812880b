#pragma once

#include <map>
#include <vector>

#include "model/planning_context.h"

/// The checker's own reading of the rules over groups of workloads. It counts afresh on every call, where the
/// planner keeps running counts.
namespace evenkeel::check {

struct Member {
  WorkloadId workload{};
  bool bound = false;
  bool counted = false;
};

/// The members of each hard rule. A preferred rule has none here, since no plan is refused for it.
[[nodiscard]] Table<RuleId, std::vector<Member>> members_of_hard_rules(const Cluster& cluster);

/// The cluster in the middle of a wave: each mover may be at either end, at both, or at neither.
struct Moment {
  const Positions& positions;
  /// The destinations of this wave's movers.
  const std::map<WorkloadId, NodeId>& moving;
};

/// Whether a rule lets `mover` arrive on `node`, however the other moves of the wave go.
[[nodiscard]] bool allows_arrival(const PlanningContext& context, RuleId id,
                                  const std::vector<Member>& members, const Moment& moment,
                                  const Member& mover, NodeId node);

/// How badly a rule is broken when nothing moves. The result is zero if it holds.
[[nodiscard]] std::int64_t breakage(const PlanningContext& context, RuleId id,
                                    const std::vector<Member>& members, const Positions& positions);

}  // namespace evenkeel::check
