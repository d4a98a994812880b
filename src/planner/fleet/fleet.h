#pragma once

#include "model/planning_context.h"
#include "model/questions/answers.h"
#include "planner/planner.h"

/// Answers `size`: the cheapest nodes that hold all of a cluster's work.
namespace evenkeel::planner {

/// The context's goal must be to pack. Throws PolicyError for wishes that name nothing.
[[nodiscard]] FleetAnswer cheapest_fleet_for(const PlanningContext& context, const FleetWishes& wishes,
                                             const Runtime& runtime = {});

/// The cluster as it would be on the fleet, without the work that has no node there.
[[nodiscard]] Cluster cluster_on(const FleetAnswer& fleet, const Cluster& cluster);

}  // namespace evenkeel::planner
