#include <algorithm>
#include <set>

#include "planner/planner.h"
#include "planner/round.h"
#include "planner/survey.h"

namespace evenkeel::planner {
namespace {

/// Moves the nodes that `refuses` from the possible to the refused.
template <typename Refuses>
void refuse(Options& options, Obstacle obstacle, std::string words, Refuses refuses) {
  Refusal refusal{obstacle, std::move(words)};
  std::ranges::copy_if(options.possible, std::back_inserter(refusal.nodes), refuses);
  std::erase_if(options.possible, refuses);
  if (!refusal.nodes.empty()) options.refusals.push_back(std::move(refusal));
}

/// The search judges such a rule only at the end of a plan, so it refuses no arrival by itself.
void keep_together(const Cluster& cluster, WorkloadId newcomer, Options& options) {
  for (const Membership& own : cluster.profile_of(newcomer).memberships) {
    const Rule& rule = cluster.rules[own.rule];
    if (rule.kind != RuleKind::kTogether || !rule.hard()) continue;
    std::set<NodeId> homes;
    for (const Workload& other : cluster.workloads) {
      const auto& memberships = cluster.profiles[other.profile].memberships;
      const auto joined = std::ranges::find(memberships, own.rule, &Membership::rule);
      if (other.node && joined != memberships.end() && joined->counted) homes.insert(*other.node);
    }
    refuse(options, Obstacle::kRule, rule.words,
           [&](NodeId id) { return !homes.empty() && !homes.contains(id); });
  }
}

/// Each node's highest load among the gauges, with the newcomer on it.
Table<NodeId, Share> fullness(const Cluster& cluster, const std::vector<Gauge>& gauges, WorkloadId newcomer) {
  Table<NodeId, Share> highest(cluster.nodes.size());
  for (const Gauge gauge : gauges) {
    const auto load = loads(cluster, positions_of(cluster), gauge);
    for (const NodeId id : load.ids()) {
      const Amount amount = load[id] + amount_of(cluster, newcomer, gauge);
      highest[id] = std::max(highest[id], share_of(amount, cluster.nodes[id].capacity[gauge.resource]));
    }
  }
  return highest;
}

}  // namespace

Options rank_nodes(const Scope& scope, WorkloadId newcomer) {
  const Cluster& cluster = scope.cluster();
  const Layout layout(scope, positions_of(cluster));
  search::Placement placement = starting_placement(layout);
  Options options = Survey(layout, placement).options_for(newcomer);
  keep_together(cluster, newcomer, options);
  const auto limited = fullness(cluster, scope.limited(), newcomer);
  refuse(options, Obstacle::kMaxLoad, "it would pass --max-load",
         [&](NodeId id) { return limited[id] > scope.policy().max_load; });

  const auto balanced = fullness(cluster, scope.balanced(), newcomer);
  std::ranges::stable_sort(options.possible, {}, [&](NodeId id) {
    return std::pair{-layout.liking(layout.item(newcomer), layout.bin(id)),
                     scope.goal() == Goal::kPack ? -balanced[id] : balanced[id]};
  });
  return options;
}

}  // namespace evenkeel::planner
