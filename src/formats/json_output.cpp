#include "formats/json_output.h"

#include <set>

#include "formats/house_rules_json.h"
#include "formats/json_parts.h"
#include "formats/json_writing.h"
#include "model/failures.h"
#include "model/names.h"
#include "model/words.h"

namespace evenkeel::formats {
namespace {

double as_points(Share share) { return static_cast<double>(share) / kPoint; }

template <typename Enum>
OrderedJson spelt_out(const std::vector<Enum>& values) {
  return list_of(values, [](Enum value) { return name_of(value); });
}

OrderedJson policy_json(const Policy& policy) {
  return {{"goal", policy.goal ? OrderedJson(name_of(*policy.goal)) : OrderedJson()},
          {"mend", spelt_out(policy.mend)},
          {"resources", policy.resources},
          {"usage", policy.usage ? OrderedJson(name_of(*policy.usage)) : OrderedJson()},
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
          {"survive", survive_text(policy)},
          {"surge", policy.surge},
          {"cooldown", policy.cooldown},
          {"house", house_json(policy.house)},
          {"effort", static_cast<double>(policy.effort) / 100},
          {"seed", policy.seed}};
}

/// One figure for each balanced resource.
template <typename Measure>
OrderedJson by_resource(const PlanningContext& context, Measure measure) {
  OrderedJson figures = OrderedJson::object();
  for (std::size_t at = 0; at < context.balanced().size(); ++at) {
    const ResourceId resource = context.balanced()[at].resource;
    figures[context.cluster().resources[resource].name] = measure(at, resource);
  }
  return figures;
}

OrderedJson node_load(const PlanningContext& context, const BalancedLoads& load, NodeId id) {
  return by_resource(context, [&](std::size_t at, ResourceId /*resource*/) {
    const auto share = known_share(context, load, at, id);
    return share ? OrderedJson(as_points(*share)) : OrderedJson();
  });
}

OrderedJson pool_spread(const PlanningContext& context, const BalancedLoads& load, const BalanceGroup& pool) {
  return by_resource(context, [&](std::size_t at, ResourceId resource) {
    return as_points(extent_of(context.cluster(), load[at], resource, pool.open).spread());
  });
}

OrderedJson node_entry(const PlanningContext& context, NodeId id) {
  return {{"name", context.cluster().nodes[id].name},
          {"open", !context.role(id).closed},
          {"power", name_of(context.cluster().nodes[id].power)},
          {"state", context.role(id).refusal},
          {"pool", context.node_set_of(id).name}};
}

}  // namespace

std::string plan_json(const PlanningContext& context, const Plan& plan,
                      const std::map<std::string, std::string>& more) {
  const Cluster& cluster = context.cluster();
  const Positions start = positions_of(cluster);
  const Positions end = positions_after(cluster, plan);
  const BalancedLoads before = balanced_loads(context, start);
  const BalancedLoads after = balanced_loads(context, end);
  OrderedJson json = opening(kPlanFormat, context);
  json["policy"] = policy_json(context.policy());
  json["summary"] = {{"moves", plan.moves()},
                     {"evictions", plan.count(ActionKind::kEvict)},
                     {"waves", plan.waves()},
                     {"fewest_moves", or_null(plan.fewest_moves)},
                     {"nodes_in_use_before", count_in_use(context, start)},
                     {"nodes_in_use_after", count_in_use(context, end)},
                     {"nodes_awaited", count_awaited(cluster, plan)},
                     {"fewest_nodes", or_null(plan.fewest_nodes)},
                     {"cut_short", plan.cut_short}};
  if (has_prices(cluster)) {
    const Bill today = bill_for(context, start);
    json["summary"]["price_before"] = money_json(today.total());
    json["summary"]["price_after"] =
        money_json(bill_for(context, positions_with_waiting_work(cluster, plan)).total());
    json["summary"]["unpriced_nodes"] = names_of(cluster, today.unpriced);
  }
  json["waiting"] = list_of(plan.waiting, [&](const Fate& fate) {
    return OrderedJson{{"workload", cluster.workloads[fate.workload].name},
                       {"node", fate.node ? OrderedJson(cluster.nodes[*fate.node].name) : OrderedJson()},
                       {"reason", fate.reason}};
  });
  json["actions"] = actions_json(cluster, plan.actions);
  json["findings"] = list_of(plan.findings, [&](const Finding& finding) {
    std::set<WorkloadId> named;
    for (const auto& workloads : finding.mentions) named.insert(workloads.begin(), workloads.end());
    return OrderedJson{{"subject", finding.subject},
                       {"message", finding.message},
                       {"workloads", workload_names(cluster, {named.begin(), named.end()})}};
  });
  json["pools"] = list_of(context.node_sets(), [&](const BalanceGroup& pool) {
    return OrderedJson{{"name", pool.name},
                       {"spread_before", pool_spread(context, before, pool)},
                       {"spread_after", pool_spread(context, after, pool)}};
  });
  json["nodes"] = list_of(pooled_nodes(context), [&](NodeId id) {
    OrderedJson node = node_entry(context, id);
    node["before"] = node_load(context, before, id);
    node["after"] = node_load(context, after, id);
    return node;
  });
  for (const auto& [key, value] : more) json[key] = value;
  return text_of(json);
}

std::string status_json(const PlanningContext& context, const Status& status) {
  const Cluster& cluster = context.cluster();
  const BalancedLoads load = balanced_loads(context, positions_of(cluster));
  OrderedJson json = opening("evenkeel.status/1", context);
  json["pools"] = list_of(context.node_sets(), [&](const BalanceGroup& pool) {
    return OrderedJson{{"name", pool.name}, {"spread", pool_spread(context, load, pool)}};
  });
  json["nodes"] = list_of(pooled_nodes(context), [&](NodeId id) {
    OrderedJson node = node_entry(context, id);
    node["load"] = node_load(context, load, id);
    return node;
  });
  json["broken_rules"] = list_of(status.broken, [&](const BrokenRule& broken) {
    return OrderedJson{{"kind", name_of(broken.kind)},
                       {"rule", broken.words},
                       {"workloads", workload_names(cluster, broken.workloads)},
                       {"nodes", names_of(cluster, broken.nodes)}};
  });
  json["waiting"] = list_of(status.waiting, [&](const WaitingWork& waiting) {
    return OrderedJson{{"workload", cluster.workloads[waiting.workload].name}, {"cause", waiting.cause}};
  });
  json["groups"] = list_of(status.groups, [&](const Group& group) {
    return OrderedJson{{"rule", cluster.rules[group.rule].words},
                       {"kind", name_of(cluster.rules[group.rule].kind)},
                       {"required", cluster.rules[group.rule].hard()},
                       {"broken", group.broken},
                       {"members", workload_names(cluster, group.members)},
                       {"cpu_millicores", group.cpu},
                       {"memory_bytes", group.memory},
                       {"disk_bytes", group.disk}};
  });
  json["irreplaceable_nodes"] = names_of(cluster, status.irreplaceable);
  json["stay_down"] = list_of(status.casualties, [&](const Casualties& own) {
    return OrderedJson{{"workloads", workload_names(cluster, own.workloads)},
                       {"after_losing", names_of(cluster, own.failure)},
                       {"cause", own.cause}};
  });
  json["unexamined"] = status.unexamined;
  return text_of(json);
}

std::string explanation_json(const Cluster& cluster, const Explanation& explanation) {
  OrderedJson json{{"format", "evenkeel.explanation/1"},
                   {"assumes", cluster.assumes},
                   {"subject", explanation.subject},
                   {"verdict", explanation.verdict}};
  if (explanation.options) {
    json["possible"] = names_of(cluster, explanation.options->possible);
    json["refusals"] = refusals_json(cluster, *explanation.options);
  }
  return text_of(json);
}

std::string placement_json(const Cluster& cluster, const FitResult& nodes) {
  return text_of({{"format", "evenkeel.place/1"},
                  {"node", nodes.possible.empty() ? OrderedJson()
                                                  : OrderedJson(cluster.nodes[nodes.possible.front()].name)},
                  {"possible", names_of(cluster, nodes.possible)},
                  {"refusals", refusals_json(cluster, nodes)}});
}

std::string verdict_json(const Problems& problems) {
  return text_of({{"format", "evenkeel.check/1"},
                  {"legal", problems.empty()},
                  {"violations", list_of(problems, [](const auto& problem) {
                     return OrderedJson{{"wave", problem.first}, {"message", problem.second}};
                   })}});
}

}  // namespace evenkeel::formats
