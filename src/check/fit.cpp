#include "check/fit.h"

#include <algorithm>

namespace evenkeel::check {

bool is_eligible(const PlanningContext& context, WorkloadId workload, NodeId node) {
  const Cluster& cluster = context.cluster();
  return context.role(node).refusal.empty() &&
         std::ranges::all_of(cluster.profile_of(workload).filters,
                             [&](FilterId id) { return cluster.filters[id].allowed[node]; });
}

bool has_hard_rule(const Cluster& cluster, WorkloadId workload) {
  return std::ranges::any_of(cluster.profile_of(workload).memberships,
                             [&](const Membership& own) { return cluster.rules[own.rule].hard(); });
}

bool awaits_room(const Cluster& cluster, WorkloadId workload) {
  const Profile& profile = cluster.profile_of(workload);
  return !cluster.workloads[workload].node &&
         std::ranges::none_of(profile.protections, [&](const Protection& own) {
           return own.kind == ProtectionKind::kUnjudged || profile.per_node;
         });
}

FreeRoom::FreeRoom(const PlanningContext& context, const Positions& positions) : context_(&context) {
  const Cluster& cluster = context.cluster();
  for (const LoadMetric metric : context.fitted()) {
    Table<NodeId, Amount>& room = left_.emplace_back(loads(cluster, positions, metric));
    for (const NodeId id : room.ids())
      room[id] = std::max<Amount>(0, cluster.nodes[id].capacity[metric.resource] - room[id]);
  }
}

bool FreeRoom::takes(WorkloadId workload, NodeId node) const {
  for (std::size_t at = 0; at < left_.size(); ++at) {
    if (amount_of(context_->cluster(), workload, context_->fitted()[at]) > left_[at][node]) return false;
  }
  return is_eligible(*context_, workload, node);
}

}  // namespace evenkeel::check
