#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/words.h"
#include "report/views.h"

namespace evenkeel::report {
namespace {

constexpr std::size_t kMostListedNodes = 40;
constexpr std::size_t kExtremes = 3;

using States = std::vector<BalancedLoads>;

const std::string& resource_name(const PlanningContext& context, std::size_t metric) {
  return context.cluster().resources[context.balanced()[metric].resource].name;
}

std::vector<std::string> header_of(const PlanningContext& context, const States& states,
                                   std::vector<std::string> header) {
  for (std::size_t metric = 0; metric < context.balanced().size(); ++metric) {
    header.push_back(resource_name(context, metric) + (states.size() > 1 ? " before" : ""));
    if (states.size() > 1) header.emplace_back("after");
  }
  return header;
}

/// Returns the nodes whose load is known, the fullest first.
std::vector<NodeId> by_load(const PlanningContext& context, const BalancedLoads& load, std::size_t metric,
                            std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return !known_share(context, load, metric, id); });
  std::ranges::stable_sort(nodes, std::greater{},
                           [&](NodeId id) { return known_share(context, load, metric, id); });
  return nodes;
}

Grid node_grid(const PlanningContext& context, const States& states, const std::vector<NodeId>& nodes) {
  Grid grid{header_of(context, states, {"node"})};
  grid.header.emplace_back();
  for (const NodeId id : nodes) {
    auto& row = grid.rows.emplace_back(1, Cell{context.cluster().nodes[id].name});
    for (std::size_t metric = 0; metric < context.balanced().size(); ++metric) {
      for (const BalancedLoads& load : states) {
        const auto share = known_share(context, load, metric, id);
        row.push_back({share ? percent(*share) : "-", share});
      }
    }
    const NodeRole& role = context.role(id);
    const bool is_in_set =
        !context.policy().group_by.empty() || !context.cluster().nodes[id].node_set.empty();
    const std::string pool = is_in_set ? context.node_set_of(id).name : "";
    row.push_back({pool + (pool.empty() || role.refusal.empty() ? "" : ", ") + role.refusal});
  }
  return grid;
}

Grid pool_grid(const PlanningContext& context, const States& states) {
  Grid grid{header_of(context, states, {"pool", "nodes"})};
  for (const BalanceGroup& pool : context.node_sets()) {
    auto& row = grid.rows.emplace_back();
    row = {{pool.name.empty() ? "all" : pool.name}, {grouped(std::ssize(pool.nodes))}};
    for (std::size_t metric = 0; metric < context.balanced().size(); ++metric) {
      for (const BalancedLoads& load : states) {
        const Extent extent =
            extent_of(context.cluster(), load[metric], context.balanced()[metric].resource, pool.open);
        row.push_back({pool.open.empty() ? "-" : percent(extent.low) + " to " + percent(extent.high)});
      }
    }
  }
  return grid;
}

Chart chart_of(const PlanningContext& context, const States& states, const BalanceGroup& pool,
               std::size_t metric) {
  Chart chart{resource_name(context, metric) + (pool.name.empty() ? "" : " in " + pool.name)};
  for (const NodeId id : by_load(context, states.front(), metric, pool.nodes)) {
    chart.columns.push_back(
        {context.cluster().nodes[id].name, known_share(context, states.front(), metric, id).value_or(0),
         states.size() > 1 ? known_share(context, states.back(), metric, id) : std::nullopt});
  }
  return chart;
}

}  // namespace

void add_provenance(const PlanningContext& context, Document& document) {
  const Cluster& cluster = context.cluster();
  const bool configured = cluster.default_figure == Figure::kMeasured;
  const char* requested = configured ? "configured sizes" : "requests";
  document.limit = context.policy().max_load;
  document.blocks.emplace_back(Paragraph{
      fmt::format("{}, {}, {}. Loads are {}.", cluster.platform, count_of(std::ssize(cluster.nodes), "node"),
                  count_of(std::ssize(cluster.workloads), cluster.noun),
                  context.figure() == Figure::kMeasured ? "measured use" : requested)});
  if (context.goal() == Goal::kPack && cluster.resources[kMemory].requests_fit == Fit::kWhenPacking) {
    document.blocks.emplace_back(Paragraph{"In a packing, configured memory must fit too."});
  }
  if (!cluster.gaps.empty())
    document.blocks.emplace_back(Paragraph{"The input does not show " + join(cluster.gaps, "; ") + "."});
  for (const std::string& note : cluster.notes) document.blocks.emplace_back(Paragraph{note});
  std::vector<NodeId> left_out;
  for (const NodeId id : pooled_nodes(context)) {
    if (context.role(id).refusal.empty() && !std::ranges::binary_search(context.node_set_of(id).open, id))
      left_out.push_back(id);
  }
  if (context.node_sets().size() > context.pools().size()) {
    std::vector<std::string> sets;
    for (const BalanceGroup& set : context.node_sets()) sets.push_back(set.name);
    document.blocks.emplace_back(Paragraph{fmt::format(
        "These pools can exchange little or no work, so each has its own spread: {}.", some_of(sets, 6))});
  }
  if (!left_out.empty()) {
    document.blocks.emplace_back(
        Paragraph{fmt::format("The spread leaves out {}, where little or none of the work may run.",
                              some_of(names_of(cluster, left_out)))});
  }
}

void add_loads(const PlanningContext& context, const States& states, Document& document) {
  std::vector<NodeId> nodes = pooled_nodes(context);
  if (nodes.empty()) return;
  const bool large = nodes.size() > kMostListedNodes;
  document.blocks.emplace_back(Heading{"Load"});
  std::set<NodeId> extremes;
  for (std::size_t metric = 0; metric < context.balanced().size(); ++metric) {
    for (const BalanceGroup& pool : context.node_sets())
      document.blocks.emplace_back(chart_of(context, states, pool, metric));
    for (const BalancedLoads& load : states) {
      const std::vector<NodeId> ranked = by_load(context, load, metric, nodes);
      const auto count = static_cast<std::ptrdiff_t>(std::min(kExtremes, ranked.size()));
      extremes.insert(ranked.begin(), ranked.begin() + count);
      extremes.insert(ranked.end() - count, ranked.end());
    }
  }
  if (large) {
    document.blocks.emplace_back(pool_grid(context, states));
    document.blocks.emplace_back(Heading{"The fullest and the emptiest nodes"});
    nodes = by_load(context, states.front(), 0, {extremes.begin(), extremes.end()});
  }
  document.blocks.emplace_back(node_grid(context, states, nodes));
}

Share widest_spread(const PlanningContext& context, const BalancedLoads& load, std::size_t metric) {
  Share widest = 0;
  for (const BalanceGroup& pool : context.node_sets()) {
    widest = std::max(
        widest,
        extent_of(context.cluster(), load[metric], context.balanced()[metric].resource, pool.open).spread());
  }
  return widest;
}

}  // namespace evenkeel::report
