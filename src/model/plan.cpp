#include "model/plan.h"

#include <algorithm>

#include "model/load_metric.h"

namespace evenkeel {

std::int64_t Plan::count(ActionKind kind) const { return std::ranges::count(actions, kind, &Action::kind); }

const MoveCost* move_cost_of(const Cluster& cluster, const Action& action) {
  if (action.kind != ActionKind::kMove) return nullptr;
  const Boxed<MoveCost>& cost = cluster.workloads[action.workload].move_cost;
  return cost ? &*cost : nullptr;
}

Positions positions_after(const Cluster& cluster, const Plan& plan) {
  Positions positions = positions_of(cluster);
  for (const Action& action : plan.actions) {
    if (action.kind == ActionKind::kMove) positions[action.workload] = action.node;
  }
  return positions;
}

Positions positions_with_waiting_work(const Cluster& cluster, const Plan& plan) {
  Positions end = positions_after(cluster, plan);
  for (const Fate& fate : plan.waiting) end[fate.workload] = fate.node;
  return end;
}

std::int64_t count_awaited(const Cluster& cluster, const Plan& plan) {
  if (plan.waiting.empty()) return 0;
  return std::ranges::count(nodes_in_use(cluster, positions_with_waiting_work(cluster, plan)), true) -
         std::ranges::count(nodes_in_use(cluster, positions_after(cluster, plan)), true);
}

}  // namespace evenkeel
