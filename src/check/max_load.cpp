#include "check/max_load.h"

#include <fmt/core.h>

#include <map>
#include <string>

#include "check/requirements.h"
#include "model/words.h"

namespace evenkeel::check {
namespace {

struct Overload {
  ResourceId resource{};
  Share share = 0;
};

/// The moves that pass the limit, by their position in the plan.
std::map<std::size_t, Overload> overloads_in(const PlanningContext& context, const Plan& plan) {
  const Cluster& cluster = context.cluster();
  std::map<std::size_t, Overload> found;
  for (const LoadMetric metric : context.limited()) {
    Table<NodeId, Amount> load = loads(cluster, positions_of(cluster), metric);
    std::size_t departed = 0;
    for (std::size_t at = 0; at < plan.actions.size(); ++at) {
      const Action& move = plan.actions[at];
      for (; plan.actions[departed].wave != move.wave; ++departed) {
        const Action& done = plan.actions[departed];
        if (done.kind == ActionKind::kMove) load[done.from] -= amount_of(cluster, done.workload, metric);
      }
      if (move.kind != ActionKind::kMove) continue;
      const Amount amount = amount_of(cluster, move.workload, metric);
      const Amount capacity = cluster.nodes[move.node].capacity[metric.resource];
      load[move.node] += amount;
      if (amount > 0 && load[move.node] > amount_within(context.policy().max_load, capacity))
        found.try_emplace(at, Overload{metric.resource, share_of(load[move.node], capacity)});
    }
  }
  return found;
}

std::string overload_message(const PlanningContext& context, const Action& move, Overload overload,
                             bool has_requirement) {
  const Cluster& cluster = context.cluster();
  return fmt::format("{} cannot move from {} to {}: the {} there would reach {}, beyond --max-load {}{}",
                     cluster.title(move.workload), cluster.nodes[move.from].name,
                     cluster.nodes[move.node].name, cluster.resources[overload.resource].name,
                     percent(overload.share), points(context.policy().max_load),
                     has_requirement ? R"(, and the move does not say "passes_max_load": true)"
                                     : ", which only a drain, a repair or waiting work may pass");
}

}  // namespace

std::vector<Violation> check_max_load(const PlanningContext& context, const Plan& plan, Coverage coverage) {
  const Cluster& cluster = context.cluster();
  const auto overloads = overloads_in(context, plan);
  std::vector<bool> required;
  if (!overloads.empty() && coverage == Coverage::kWholePlan)
    required = groups_with_requirements(context, plan);
  std::vector<Violation> violations;
  for (const auto& [at, overload] : overloads) {
    const Action& move = plan.actions[at];
    if (coverage == Coverage::kWholePlan) {
      const bool has_requirement = required[context.role(move.node).pool.value_or(0)];
      if (move.passes_max_load && has_requirement) continue;
      violations.push_back(
          {Offence::kMaxLoad, move.wave, overload_message(context, move, overload, has_requirement)});
    } else if (!move.passes_max_load) {
      violations.push_back(
          {Offence::kMaxLoad, move.wave,
           fmt::format("{} would now fill {} beyond --max-load", cluster.workloads[move.workload].name,
                       cluster.nodes[move.node].name)});
    }
  }
  return violations;
}

}  // namespace evenkeel::check
