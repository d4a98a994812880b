#pragma once

#include <cstdint>

#include "planner/questions/replica_count.h"

/// Under `--survive`, new replicas must leave room for the work of a failed node, their own included.
namespace evenkeel::planner {

/// How many workloads the failures that the policy names would leave without room, summed over those
/// failures.
[[nodiscard]] std::int64_t work_at_risk(const PlanningContext& context);

/// Lowers a count until no more than `at_risk` workloads are at risk, with the others at `positions`.
void keep_room_for_failures(const PlanningContext& context, const Positions& positions,
                            const Workload& replica, std::int64_t at_risk, ReplicaCount& count);

}  // namespace evenkeel::planner
