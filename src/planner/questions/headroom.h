#pragma once

#include <functional>

#include "model/planning_context.h"
#include "model/questions/answers.h"

/// Answers `fit`: how many more replicas of a workload could start, now and after a few moves.
namespace evenkeel::planner {

/// `replica` waits, and stands for all that are counted. Other waiting work is served first. `plan` must
/// return a legal plan. The cluster is left with that work placed, and its ids keep their meaning.
[[nodiscard]] Headroom headroom_for(Cluster& cluster, const Policy& policy, WorkloadId replica,
                                    const std::function<Plan(const PlanningContext&)>& plan);

}  // namespace evenkeel::planner
