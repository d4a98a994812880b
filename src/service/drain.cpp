#include "service/drain.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/words.h"

namespace evenkeel::service {

Policy policy_for(const DrainOrders& orders, Policy configured) {
  // A node that the configuration drains must not be given the work.
  std::ranges::copy(orders.nodes, std::back_inserter(configured.drain));
  configured.only_drains = true;
  configured.goal = Goal::kMend;
  configured.relieve.clear();
  // Power pools may wake a node to make room, but close and stop none.
  configured.approved.emplace();
  if (orders.deletes_scratch) configured.allow.push_back(ProtectionKind::kScratch);
  return configured;
}

void require_complete(const DrainOrders& orders, const Proposal& proposal) {
  const Cluster& cluster = proposal.cluster;
  // Work that cannot move is left to end, so there a drain only closes the node.
  if (orders.partial || !cluster.work_moves) return;
  const Positions end = positions_after(cluster, proposal.plan);
  std::vector<WorkloadId> staying;
  for (const WorkloadId id : end.ids()) {
    const std::optional<NodeId> node = end[id];
    if (node && cluster.profile_of(id).occupies() &&
        std::ranges::count(orders.nodes, cluster.nodes[*node].name) > 0)
      staying.push_back(id);
  }
  if (staying.empty()) return;
  throw PolicyError(fmt::format(
      "{} would stay, so nothing was done. The findings say why. To move the rest, give --partial.",
      some_of(owners_of(cluster, staying))));
}

}  // namespace evenkeel::service
