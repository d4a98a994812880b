#include "model/plan.h"

#include <algorithm>

namespace evenkeel {

std::int64_t Plan::count(ActionKind kind) const { return std::ranges::count(actions, kind, &Action::kind); }

const MoveCost* move_cost_of(const Cluster& cluster, const Action& action) {
  if (action.kind != ActionKind::kMove) return nullptr;
  const std::optional<MoveCost>& cost = cluster.workloads[action.workload].move_cost;
  return cost ? &*cost : nullptr;
}

Positions positions_after(const Cluster& cluster, const Plan& plan) {
  Positions positions = positions_of(cluster);
  for (const Action& action : plan.actions) {
    if (action.kind == ActionKind::kMove) positions[action.workload] = action.node;
  }
  return positions;
}

}  // namespace evenkeel
