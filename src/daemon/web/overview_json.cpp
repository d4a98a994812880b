// The nodes, their loads and the plan, in columns, so that 5,000 nodes take a few tens of kilobytes.
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>
#include <span>

#include "daemon/web/page_data.h"
#include "formats/json_writing.h"
#include "planner/fleet/market.h"
#include "report/views.h"

namespace evenkeel::daemon {
namespace {

using formats::list_of;
using io::OrderedJson;

constexpr std::size_t kMostShownFindings = 30;

/// Gives each node's text as a position in a list of the distinct ones.
template <typename Text>
OrderedJson column_of(const std::vector<NodeId>& nodes, Text text) {
  std::map<std::string, std::size_t> known;
  OrderedJson column{{"values", OrderedJson::array()}, {"of", OrderedJson::array()}};
  for (const NodeId id : nodes) {
    const auto [entry, is_new] = known.try_emplace(text(id), known.size());
    if (is_new) column["values"].push_back(entry->first);
    column["of"].push_back(entry->second);
  }
  return column;
}

OrderedJson node_list(const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  const std::vector<NodeId> nodes = pooled_nodes(context);
  std::string zone_label;
  for (const Node& node : cluster.nodes) {
    const auto own =
        std::ranges::find_if(node.labels, [](const auto& label) { return label.first.ends_with("zone"); });
    if (own != node.labels.end()) zone_label = std::max(zone_label, own->first);
  }
  OrderedJson json{
      {"format", "evenkeel.nodes/1"},
      {"names", list_of(nodes, [&](NodeId id) { return cluster.nodes[id].name; })},
      {"pools", column_of(nodes, [&](NodeId id) { return context.node_set_of(id).name; })},
      {"zones", column_of(nodes, [&](NodeId id) { return planner::site_of(cluster.nodes[id], zone_label); })},
      {"zone_label", zone_label}};
  json["version"] = fmt::format("{:x}", std::hash<std::string>{}(io::compact(json)));
  return json;
}

/// Holds a list of whole percentages for each resource. A node without a reading has -1.
OrderedJson percentages(const PlanningContext& context, const BalancedLoads& load,
                        const std::vector<NodeId>& nodes) {
  OrderedJson columns = OrderedJson::array();
  for (std::size_t at = 0; at < load.size(); ++at) {
    columns.push_back(list_of(nodes, [&](NodeId id) {
      const std::optional<Share> share = known_share(context, load, at, id);
      return share ? (*share + kPoint / 2) / kPoint : -1;
    }));
  }
  return columns;
}

double rounded_points(Share share) { return std::round(10.0 * static_cast<double>(share) / kPoint) / 10; }

OrderedJson widest_spreads(const PlanningContext& context, const BalancedLoads& load) {
  OrderedJson spreads = OrderedJson::array();
  for (std::size_t at = 0; at < load.size(); ++at)
    spreads.push_back(rounded_points(report::widest_spread(context, load, at)));
  return spreads;
}

/// Each wave has its actions, the loads of their nodes before and after it, and the spreads that it leaves.
OrderedJson waves_json(const PlanningContext& context, const Plan& plan, BalancedLoads load) {
  const Cluster& cluster = context.cluster();
  const std::span shown(plan.actions.data(), std::min(plan.actions.size(), kMostShownActions));
  OrderedJson waves = OrderedJson::array();
  for (auto first = shown.begin(); first != shown.end();) {
    const auto last = std::ranges::upper_bound(shown, first->wave, {}, &Action::wave);
    OrderedJson wave{{"actions", OrderedJson::array()}};
    std::set<NodeId> touched;
    for (const Action& action : std::span(first, last)) {
      OrderedJson& json = wave["actions"].emplace_back(formats::step_json(step_of(cluster, action)));
      if (takes_a_workload(action.kind)) json["alias"] = cluster.alias_of(action.workload);
      if (action.kind == ActionKind::kMove) touched.insert({action.from, action.node});
    }
    const std::vector<NodeId> nodes(touched.begin(), touched.end());
    wave["nodes"] = list_of(nodes, [&](NodeId id) { return cluster.nodes[id].name; });
    wave["before"] = percentages(context, load, nodes);
    for (; first != last; ++first) {
      for (std::size_t at = 0; at < load.size() && first->kind == ActionKind::kMove; ++at) {
        const Amount amount = amount_of(cluster, first->workload, context.balanced()[at]);
        load[at][first->from] -= amount;
        load[at][first->node] += amount;
      }
    }
    wave["after"] = percentages(context, load, nodes);
    wave["spread"] = widest_spreads(context, load);
    waves.push_back(std::move(wave));
  }
  return waves;
}

OrderedJson findings_json(const Cluster& cluster, const Plan& plan) {
  return list_of(plan.findings | std::views::take(kMostShownFindings), [&](const Finding& own) {
    return OrderedJson{{"subject", by_owner(cluster, own.subject, own.mentions)},
                       {"message", by_owner(cluster, own.message, own.mentions)}};
  });
}

}  // namespace

std::string nodes_json(const Planned& planned) { return io::compact(node_list(planned.context())); }

std::string overview_json(const View& view) {
  const Cluster& cluster = view.planned->cluster;
  const Plan& plan = view.planned->plan;
  const PlanningContext context = view.planned->context();
  const std::vector<NodeId> nodes = pooled_nodes(context);
  const Positions end = positions_after(cluster, plan);
  const BalancedLoads before = balanced_loads(context, positions_of(cluster));
  const BalancedLoads after = balanced_loads(context, end);
  const auto state_of = [&](NodeId id) {
    return cluster.nodes[id].power == Power::kOn ? context.role(id).refusal
                                                 : std::string(name_of(cluster.nodes[id].power));
  };
  double kwh = 0;
  for (const NodeEnergy& account : view.energy) kwh += account.saved_kwh;
  return io::compact(
      {{"format", "evenkeel.overview/1"},
       {"id", plan_id(view)},
       {"cluster", cluster.name},
       {"noun", cluster.noun},
       {"notes", cluster.notes},
       {"resources",
        list_of(context.balanced(), [&](LoadMetric own) { return cluster.resources[own.resource].name; })},
       {"max_load", rounded_points(context.policy().max_load)},
       {"nodes_version", node_list(context)["version"]},
       {"states", column_of(nodes, state_of)},
       {"before", percentages(context, before, nodes)},
       {"after", plan.moves() > 0 ? percentages(context, after, nodes) : OrderedJson()},
       {"spread_before", widest_spreads(context, before)},
       {"spread_after", widest_spreads(context, after)},
       {"nodes_on",
        std::ranges::count_if(nodes, [&](NodeId id) { return cluster.nodes[id].power == Power::kOn; })},
       {"in_use_before", count_in_use(context, positions_of(cluster))},
       {"in_use_after", count_in_use(context, end)},
       {"waiting", std::ranges::count_if(cluster.workloads, [](const Workload& own) { return !own.node; })},
       {"saved_kwh", kwh},
       {"actions", plan.actions.size()},
       {"waves", waves_json(context, plan, before)},
       {"all_findings", plan.findings.size()},
       {"findings", findings_json(cluster, plan)}});
}

}  // namespace evenkeel::daemon
