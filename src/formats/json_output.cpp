#include "formats/json_output.h"

#include "formats/house_rules_json.h"
#include "formats/json_writing.h"
#include "model/names.h"
#include "model/words.h"

namespace evenkeel::formats {
namespace {

double as_points(Share share) { return static_cast<double>(share) / kPoint; }

template <typename Enum>
Json spelt_out(const std::vector<Enum>& values) {
  return list_of(values, [](Enum value) { return name_of(value); });
}

Json workload_names(const Cluster& cluster, const std::vector<WorkloadId>& workloads) {
  return list_of(workloads, [&](WorkloadId id) { return cluster.workloads[id].name; });
}

Json opening(std::string_view format, const Scope& scope) {
  const Cluster& cluster = scope.cluster();
  return {{"format", format},
          {"cluster", cluster.name},
          {"cluster_identity", cluster.identity},
          {"platform", cluster.platform},
          {"usage", name_of(scope.figure())},
          {"input_lacks", cluster.gaps},
          {"notes", cluster.notes}};
}

Json policy_json(const Policy& policy) {
  return {{"goal", policy.goal ? Json(name_of(*policy.goal)) : Json()},
          {"mend", spelt_out(policy.mend)},
          {"resources", policy.resources},
          {"usage", policy.usage ? Json(name_of(*policy.usage)) : Json()},
          {"threshold", as_points(policy.threshold)},
          {"min_load", as_points(policy.min_load)},
          {"max_load", as_points(policy.max_load)},
          {"max_moves", policy.max_moves},
          {"drain", policy.drain},
          {"open", policy.open},
          {"relieve", policy.relieve},
          {"selector", policy.selector},
          {"group_by", policy.group_by},
          {"allow", spelt_out(policy.allow)},
          {"survive", name_of(policy.survive)},
          {"surge", policy.surge},
          {"cooldown", policy.cooldown},
          {"house", Json::parse(house_rules_json(policy.house).text())},
          {"effort", static_cast<double>(policy.effort) / 100},
          {"seed", policy.seed}};
}

/// One figure for each balanced resource.
template <typename Measure>
Json by_resource(const Scope& scope, Measure measure) {
  Json figures = Json::object();
  for (std::size_t at = 0; at < scope.balanced().size(); ++at) {
    const ResourceId resource = scope.balanced()[at].resource;
    figures[scope.cluster().resources[resource].name] = measure(at, resource);
  }
  return figures;
}

Json node_load(const Scope& scope, const BalancedLoads& load, NodeId id) {
  return by_resource(scope, [&](std::size_t at, ResourceId /*resource*/) {
    const auto share = known_share(scope, load, at, id);
    return share ? Json(as_points(*share)) : Json();
  });
}

Json pool_spread(const Scope& scope, const BalancedLoads& load, const Pool& pool) {
  return by_resource(scope, [&](std::size_t at, ResourceId resource) {
    return as_points(extent_of(scope.cluster(), load[at], resource, pool.open).spread());
  });
}

Json node_entry(const Scope& scope, NodeId id) {
  return {{"name", scope.cluster().nodes[id].name},
          {"open", !scope.role(id).closed},
          {"power", name_of(scope.cluster().nodes[id].power)},
          {"state", scope.role(id).refusal}};
}

Json refusals_json(const Cluster& cluster, const Options& options) {
  return list_of(options.refusals, [&](const Refusal& refusal) {
    return Json{{"kind", name_of(refusal.obstacle)},
                {"cause", refusal.words},
                {"nodes", names_of(cluster, refusal.nodes)}};
  });
}

}  // namespace

std::string plan_json(const Scope& scope, const Plan& plan) {
  const Cluster& cluster = scope.cluster();
  const Positions start = positions_of(cluster);
  const Positions end = positions_after(cluster, plan);
  const BalancedLoads before = balanced_loads(scope, start);
  const BalancedLoads after = balanced_loads(scope, end);
  Json json = opening(kPlanFormat, scope);
  json["policy"] = policy_json(scope.policy());
  json["summary"] = {{"moves", plan.moves()},
                     {"evictions", plan.count(ActionKind::kEvict)},
                     {"waves", plan.waves()},
                     {"fewest_moves", or_null(plan.fewest_moves)},
                     {"nodes_in_use_before", count_in_use(scope, start)},
                     {"nodes_in_use_after", count_in_use(scope, end)},
                     {"fewest_nodes", or_null(plan.fewest_nodes)},
                     {"cut_short", plan.cut_short}};
  json["actions"] =
      list_of(plan.actions, [&](const Action& action) { return step_json(step_of(cluster, action)); });
  json["findings"] = list_of(plan.findings, [](const Finding& finding) {
    return Json{{"subject", finding.subject}, {"message", finding.message}};
  });
  json["pools"] = list_of(scope.pools(), [&](const Pool& pool) {
    return Json{{"name", pool.name},
                {"spread_before", pool_spread(scope, before, pool)},
                {"spread_after", pool_spread(scope, after, pool)}};
  });
  json["nodes"] = list_of(pooled_nodes(scope), [&](NodeId id) {
    Json node = node_entry(scope, id);
    node["before"] = node_load(scope, before, id);
    node["after"] = node_load(scope, after, id);
    return node;
  });
  return text_of(json);
}

std::string status_json(const Scope& scope, const Status& status) {
  const Cluster& cluster = scope.cluster();
  const BalancedLoads load = balanced_loads(scope, positions_of(cluster));
  Json json = opening("evenkeel.status/1", scope);
  json["pools"] = list_of(scope.pools(), [&](const Pool& pool) {
    return Json{{"name", pool.name}, {"spread", pool_spread(scope, load, pool)}};
  });
  json["nodes"] = list_of(pooled_nodes(scope), [&](NodeId id) {
    Json node = node_entry(scope, id);
    node["load"] = node_load(scope, load, id);
    return node;
  });
  json["broken_rules"] = list_of(status.broken, [&](const BrokenRule& broken) {
    return Json{{"kind", name_of(broken.kind)},
                {"rule", broken.words},
                {"workloads", workload_names(cluster, broken.workloads)},
                {"nodes", names_of(cluster, broken.nodes)}};
  });
  json["waiting"] = list_of(status.waiting, [&](const WaitingWork& waiting) {
    return Json{{"workload", cluster.workloads[waiting.workload].name}, {"cause", waiting.cause}};
  });
  json["groups"] = list_of(status.groups, [&](const Group& group) {
    return Json{{"rule", cluster.rules[group.rule].words},
                {"kind", name_of(cluster.rules[group.rule].kind)},
                {"required", cluster.rules[group.rule].hard()},
                {"broken", group.broken},
                {"members", workload_names(cluster, group.members)},
                {"cpu_millicores", group.cpu},
                {"memory_bytes", group.memory},
                {"disk_bytes", group.disk}};
  });
  json["irreplaceable_nodes"] = names_of(cluster, status.irreplaceable);
  return text_of(json);
}

std::string explanation_json(const Cluster& cluster, const Explanation& explanation) {
  Json json{{"format", "evenkeel.explanation/1"},
            {"subject", explanation.subject},
            {"verdict", explanation.verdict}};
  if (explanation.options) {
    json["possible"] = names_of(cluster, explanation.options->possible);
    json["refusals"] = refusals_json(cluster, *explanation.options);
  }
  return text_of(json);
}

std::string placement_json(const Cluster& cluster, const Options& nodes) {
  return text_of(
      {{"format", "evenkeel.place/1"},
       {"node", nodes.possible.empty() ? Json() : Json(cluster.nodes[nodes.possible.front()].name)},
       {"possible", names_of(cluster, nodes.possible)},
       {"refusals", refusals_json(cluster, nodes)}});
}

std::string verdict_json(const Problems& problems) {
  return text_of({{"format", "evenkeel.check/1"},
                  {"legal", problems.empty()},
                  {"violations", list_of(problems, [](const auto& problem) {
                     return Json{{"wave", problem.first}, {"message", problem.second}};
                   })}});
}

}  // namespace evenkeel::formats
