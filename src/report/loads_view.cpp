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

const std::string& resource_name(const Scope& scope, std::size_t gauge) {
  return scope.cluster().resources[scope.balanced()[gauge].resource].name;
}

std::vector<std::string> header_of(const Scope& scope, const States& states,
                                   std::vector<std::string> header) {
  for (std::size_t gauge = 0; gauge < scope.balanced().size(); ++gauge) {
    header.push_back(resource_name(scope, gauge) + (states.size() > 1 ? " before" : ""));
    if (states.size() > 1) header.emplace_back("after");
  }
  return header;
}

/// The nodes whose load is known, the fullest first.
std::vector<NodeId> by_load(const Scope& scope, const BalancedLoads& load, std::size_t gauge,
                            std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return !known_share(scope, load, gauge, id); });
  std::ranges::stable_sort(nodes, std::greater{},
                           [&](NodeId id) { return known_share(scope, load, gauge, id); });
  return nodes;
}

Grid node_grid(const Scope& scope, const States& states, const std::vector<NodeId>& nodes) {
  Grid grid{header_of(scope, states, {"node"})};
  grid.header.emplace_back();
  for (const NodeId id : nodes) {
    auto& row = grid.rows.emplace_back(1, Cell{scope.cluster().nodes[id].name});
    for (std::size_t gauge = 0; gauge < scope.balanced().size(); ++gauge) {
      for (const BalancedLoads& load : states) {
        const auto share = known_share(scope, load, gauge, id);
        row.push_back({share ? percent(*share) : "-", share});
      }
    }
    const NodeRole& role = scope.role(id);
    const std::string& pool = scope.pools()[role.pool.value_or(0)].name;
    row.push_back({pool + (pool.empty() || role.refusal.empty() ? "" : ", ") + role.refusal});
  }
  return grid;
}

Grid pool_grid(const Scope& scope, const States& states) {
  Grid grid{header_of(scope, states, {"pool", "nodes"})};
  for (const Pool& pool : scope.pools()) {
    auto& row = grid.rows.emplace_back();
    row = {{pool.name.empty() ? "all" : pool.name}, {grouped(std::ssize(pool.nodes))}};
    for (std::size_t gauge = 0; gauge < scope.balanced().size(); ++gauge) {
      for (const BalancedLoads& load : states) {
        const Extent extent =
            extent_of(scope.cluster(), load[gauge], scope.balanced()[gauge].resource, pool.open);
        row.push_back({pool.open.empty() ? "-" : percent(extent.low) + " to " + percent(extent.high)});
      }
    }
  }
  return grid;
}

Chart chart_of(const Scope& scope, const States& states, const Pool& pool, std::size_t gauge) {
  Chart chart{resource_name(scope, gauge) + (pool.name.empty() ? "" : " in " + pool.name)};
  for (const NodeId id : by_load(scope, states.front(), gauge, pool.nodes)) {
    chart.columns.push_back(
        {scope.cluster().nodes[id].name, known_share(scope, states.front(), gauge, id).value_or(0),
         states.size() > 1 ? known_share(scope, states.back(), gauge, id) : std::nullopt});
  }
  return chart;
}

}  // namespace

void add_provenance(const Scope& scope, Document& document) {
  const Cluster& cluster = scope.cluster();
  const bool configured = cluster.default_figure == Figure::kMeasured;
  const char* requested = configured ? "configured sizes" : "requests";
  document.limit = scope.policy().max_load;
  document.blocks.emplace_back(Paragraph{
      fmt::format("{}, {}, {}. Loads are {}.", cluster.platform, count_of(std::ssize(cluster.nodes), "node"),
                  count_of(std::ssize(cluster.workloads), cluster.noun),
                  scope.figure() == Figure::kMeasured ? "measured use" : requested)});
  if (scope.goal() == Goal::kPack && cluster.resources[kMemory].requests_fit == Fit::kWhenPacking) {
    document.blocks.emplace_back(Paragraph{"In a packing, configured memory must fit too."});
  }
  if (!cluster.gaps.empty())
    document.blocks.emplace_back(Paragraph{"The input does not show " + join(cluster.gaps, "; ") + "."});
  for (const std::string& note : cluster.notes) document.blocks.emplace_back(Paragraph{note});
}

void add_loads(const Scope& scope, const States& states, Document& document) {
  std::vector<NodeId> nodes = pooled_nodes(scope);
  if (nodes.empty()) return;
  const bool large = nodes.size() > kMostListedNodes;
  document.blocks.emplace_back(Heading{"Load"});
  std::set<NodeId> extremes;
  for (std::size_t gauge = 0; gauge < scope.balanced().size(); ++gauge) {
    for (const Pool& pool : scope.pools()) document.blocks.emplace_back(chart_of(scope, states, pool, gauge));
    for (const BalancedLoads& load : states) {
      const std::vector<NodeId> ranked = by_load(scope, load, gauge, nodes);
      const auto count = static_cast<std::ptrdiff_t>(std::min(kExtremes, ranked.size()));
      extremes.insert(ranked.begin(), ranked.begin() + count);
      extremes.insert(ranked.end() - count, ranked.end());
    }
  }
  if (large) {
    document.blocks.emplace_back(pool_grid(scope, states));
    document.blocks.emplace_back(Heading{"The fullest and the emptiest nodes"});
    nodes = by_load(scope, states.front(), 0, {extremes.begin(), extremes.end()});
  }
  document.blocks.emplace_back(node_grid(scope, states, nodes));
}

Share widest_spread(const Scope& scope, const BalancedLoads& load, std::size_t gauge) {
  Share widest = 0;
  for (const Pool& pool : scope.pools()) {
    widest = std::max(
        widest,
        extent_of(scope.cluster(), load[gauge], scope.balanced()[gauge].resource, pool.open).spread());
  }
  return widest;
}

}  // namespace evenkeel::report
