#include "platforms/simulated/simulated.h"

namespace evenkeel::simulated {

void apply(const Plan& plan, Cluster& cluster) {
  for (const Action& action : plan.actions) {
    switch (action.kind) {
      case ActionKind::kMove:
        cluster.workloads[action.workload].node = action.node;
        break;
      case ActionKind::kClose:
        cluster.nodes[action.node].closure =
            Closure{.reason = "closed by evenkeel", .ours = true, .drains = true};
        break;
      case ActionKind::kOpen:
        cluster.nodes[action.node].closure.reset();
        break;
    }
  }
}

}  // namespace evenkeel::simulated
