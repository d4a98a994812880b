#pragma once

#include <vector>

#include "service/execution.h"

/// Ends a drain by putting the node in the platform's own maintenance mode, so that nothing refills it. That
/// comes last, because the platform then moves whatever it manages there, heeding neither room nor our rules.
namespace evenkeel::service {

/// The workloads that keep the node in use.
[[nodiscard]] std::vector<WorkloadId> work_on(const Cluster& cluster, const Positions& positions,
                                              NodeId node);

/// Whether the mode may be turned on with the work at `positions`: each workload that it would evacuate is
/// free to leave, and every open node could take them all.
[[nodiscard]] bool may_enter(platform::MaintenanceMode& mode, const PlanningContext& context,
                             const Positions& positions, NodeId node);

/// Turns the mode on for each node that evenkeel has drained, or says what the platform may undo. Brings the
/// report's shortfall up to date.
void finish_drains(Execution& execution, const Proposal& proposal, RunReport& report);

}  // namespace evenkeel::service
