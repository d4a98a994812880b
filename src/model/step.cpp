#include "model/step.h"

#include <fmt/core.h>

#include "model/names.h"

namespace evenkeel {

Step step_of(const Cluster& cluster, const Action& action) {
  Step step{.wave = action.wave,
            .kind = action.kind,
            .node = action.kind == ActionKind::kGrow ? action.pool : cluster.nodes[action.node].name,
            .reason = action.reason,
            .spare = action.spare,
            .count = action.count,
            .passes_max_load = action.passes_max_load};
  if (takes_a_workload(action.kind)) {
    step.workload = cluster.workloads[action.workload].name;
    step.from = cluster.nodes[action.from].name;
  }
  return step;
}

Resolved resolve(const Cluster& cluster, const std::vector<Step>& steps) {
  Resolved resolved;
  for (const Step& step : steps) {
    const std::size_t problems = resolved.problems.size();
    if (step.kind == ActionKind::kStart)
      resolved.problems.emplace_back(step.wave,
                                     "a plan cannot start anything, which only place --start does");
    const auto known = [&](auto id, std::string_view what, const std::string& name) {
      if (!id) resolved.problems.emplace_back(step.wave, fmt::format("there is no {} {}", what, name));
      return id.value_or(typename decltype(id)::value_type{});
    };
    Action action{.wave = step.wave,
                  .kind = step.kind,
                  .reason = step.reason,
                  .spare = step.spare,
                  .count = step.count,
                  .passes_max_load = step.passes_max_load};
    if (takes_a_workload(step.kind)) {
      action.workload = known(cluster.find_workload(step.workload), cluster.noun, step.workload);
      action.from = known(cluster.find_node(step.from), "node", step.from);
    }
    if (step.kind == ActionKind::kGrow) {
      action.pool = step.node;
    } else {
      action.node = known(cluster.find_node(step.node), "node", step.node);
    }
    if (resolved.problems.size() == problems) resolved.plan.actions.push_back(std::move(action));
  }
  return resolved;
}

std::string describe(const Step& step) {
  if (step.kind == ActionKind::kGrow) return fmt::format("grow {} by {}", step.node, step.count);
  if (step.kind == ActionKind::kStart) return fmt::format("start {} on {}", step.workload, step.node);
  if (step.kind == ActionKind::kEvict) return fmt::format("evict {} from {}", step.workload, step.from);
  if (step.kind != ActionKind::kMove) return fmt::format("{} {}", name_of(step.kind), step.node);
  return fmt::format("{} {} → {}", step.workload, step.from, step.node);
}

}  // namespace evenkeel
