#include "model/plan.h"

#include <algorithm>

namespace evenkeel {

std::int64_t Plan::count(ActionKind kind) const { return std::ranges::count(actions, kind, &Action::kind); }

Positions positions_after(const Cluster& cluster, const Plan& plan) {
  Positions positions = positions_of(cluster);
  for (const Action& action : plan.actions) {
    if (action.kind == ActionKind::kMove) positions[action.workload] = action.node;
  }
  return positions;
}

}  // namespace evenkeel
