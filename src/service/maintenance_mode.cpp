#include "service/maintenance_mode.h"

#include <algorithm>

#include "service/run.h"

namespace evenkeel::service {
namespace {

bool could_take(const PlanningContext& context, const Positions& positions,
                const std::vector<WorkloadId>& work, NodeId node) {
  const Cluster& cluster = context.cluster();
  for (const WorkloadId id : work) {
    for (const FilterId filter : cluster.profile_of(id).filters) {
      // Placement rules are the platform's own, and it keeps them.
      if (cluster.filters[filter].kind != FilterKind::kPlacement && !cluster.filters[filter].allowed[node])
        return false;
    }
  }
  return std::ranges::all_of(context.fitted(), [&](LoadMetric metric) {
    Amount needed = 0;
    for (const WorkloadId id : work) needed += amount_of(cluster, id, metric);
    return needed == 0 ||
           loads(cluster, positions, metric)[node] + needed <= cluster.nodes[node].capacity[metric.resource];
  });
}

/// What makes the platform fetch the details of the node's workloads.
std::vector<Step> steps_for_work_on(const Cluster& cluster, const std::string& node) {
  std::vector<Step> steps;
  for (const Workload& workload : cluster.workloads) {
    if (workload.node && cluster.nodes[*workload.node].name == node)
      steps.push_back({.workload = workload.name});
  }
  return steps;
}

}  // namespace

std::vector<WorkloadId> work_on(const Cluster& cluster, const Positions& positions, NodeId node) {
  std::vector<WorkloadId> work;
  for (const WorkloadId id : positions.ids()) {
    if (positions[id] == node && cluster.profile_of(id).occupies()) work.push_back(id);
  }
  return work;
}

bool may_enter(platform::MaintenanceMode& mode, const PlanningContext& context, const Positions& positions,
               NodeId node) {
  const Cluster& cluster = context.cluster();
  if (!mode.is_available()) return false;
  std::vector<WorkloadId> work = work_on(cluster, positions, node);
  std::erase_if(work, [&](WorkloadId id) { return !mode.evacuates(cluster.workloads[id].name); });
  return std::ranges::all_of(work, [&](WorkloadId id) { return context.holds(id, node).empty(); }) &&
         std::ranges::all_of(cluster.nodes.ids(), [&](NodeId other) {
           return context.role(other).closed || could_take(context, positions, work, other);
         });
}

void finish_drains(Execution& execution, const Proposal& proposal, RunReport& report) {
  Connection& connection = execution.connection();
  platform::NodeLifecycle* lifecycle = connection.platform->lifecycle();
  platform::MaintenanceMode* mode = lifecycle == nullptr ? nullptr : lifecycle->maintenance_mode();
  if (mode == nullptr) return;
  const PlanningContext planned = proposal.context();
  std::vector<std::string> nodes;
  for (const NodeId id : proposal.cluster.nodes.ids()) {
    const std::string& name = proposal.cluster.nodes[id].name;
    if (planned.role(id).drained && planned.role(id).pool && mode->is_exposed(name)) nodes.push_back(name);
  }
  std::vector<std::string> failed;
  for (const Entry& entry : report.entries) {
    if (entry.outcome == Outcome::kFailed) failed.push_back(entry.step.workload);
  }
  for (const std::string& name : nodes) {
    if (!mode->is_available()) {
      connection.environment.host.say(mode->warning(name));
      continue;
    }
    Source source(connection, proposal.policy, [&](Cluster& cluster) {
      protect(cluster, failed, {ProtectionKind::kNever, "its move has failed in this run"});
    });
    source.fetch_details(steps_for_work_on(source.cluster(), name));
    const Cluster& cluster = source.cluster();
    const PlanningContext context(cluster, proposal.policy);
    const NodeId id = context.node_named(name, "--drain");
    // Only a closure that is marked as ours is ever opened, which is what ends the mode.
    if (cluster.nodes[id].closure != our_closure(kForMaintenance) ||
        !may_enter(*mode, context, positions_of(cluster), id)) {
      connection.environment.host.say(mode->warning(name));
      continue;
    }
    const bool is_all_that_is_left = report.shortfall == drain_left(context);
    execution.actuator().require();
    mode->enter(name, connection.pace.step_timeout);
    if (is_all_that_is_left && !report.shortfall.empty())
      report.shortfall = drain_left({Source(connection, proposal.policy).cluster(), proposal.policy});
  }
}

}  // namespace evenkeel::service
