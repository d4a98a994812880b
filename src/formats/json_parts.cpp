#include "formats/json_parts.h"

#include "formats/json_writing.h"
#include "model/words.h"

namespace evenkeel::formats {

OrderedJson workload_names(const Cluster& cluster, const std::vector<WorkloadId>& workloads) {
  return list_of(workloads, [&](WorkloadId id) { return cluster.workloads[id].name; });
}

OrderedJson opening(std::string_view format, const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  return {{"format", format},
          {"assumes", cluster.assumes},
          {"cluster", cluster.name},
          {"cluster_identity", cluster.identity},
          {"platform", cluster.platform},
          {"usage", name_of(context.figure())},
          {"input_lacks", cluster.gaps},
          {"notes", cluster.notes},
          {"lost", list_of(cluster.lost, [](const LostWork& lost) {
             return OrderedJson{{"workload", lost.name}, {"reason", lost.reason}};
           })}};
}

OrderedJson refusals_json(const Cluster& cluster, const FitResult& options) {
  return list_of(options.refusals, [&](const Refusal& refusal) {
    return OrderedJson{{"kind", name_of(refusal.obstacle)},
                       {"cause", refusal.words},
                       {"nodes", names_of(cluster, refusal.nodes)}};
  });
}

OrderedJson actions_json(const Cluster& cluster, const std::vector<Action>& actions) {
  return list_of(actions, [&](const Action& action) {
    OrderedJson step = step_json(step_of(cluster, action));
    if (action.passes_max_load) step["passes_max_load"] = true;
    if (action.for_drain) step["for_drain"] = true;
    if (const MoveCost* cost = move_cost_of(cluster, action)) step["cost"] = move_cost_json(*cost);
    const bool has_owner =
        takes_a_workload(action.kind) && !cluster.profile_of(action.workload).owner.empty();
    if (has_owner) step["owner"] = cluster.profile_of(action.workload).owner;
    return step;
  });
}

OrderedJson money_json(std::optional<Money> money) {
  return money ? OrderedJson(static_cast<double>(*money) / kOneUnit) : OrderedJson();
}

}  // namespace evenkeel::formats
