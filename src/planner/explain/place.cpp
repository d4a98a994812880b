#include <algorithm>
#include <set>

#include "planner/explain/fit_analysis.h"
#include "planner/planner.h"
#include "planner/steps/round.h"

namespace evenkeel::planner {
namespace {

/// Takes the nodes for which `refuses` is true out of the possible ones, and records them as one refusal.
template <typename Refuses>
void refuse(FitResult& options, Obstacle obstacle, std::string words, Refuses refuses) {
  Refusal refusal{obstacle, std::move(words)};
  std::ranges::copy_if(options.possible, std::back_inserter(refusal.nodes), refuses);
  std::erase_if(options.possible, refuses);
  if (!refusal.nodes.empty()) options.refusals.push_back(std::move(refusal));
}

/// Refuses the nodes that would part the new workload from its affinity group. The search judges a together
/// rule only at the end of a plan, so FitAnalysis refuses no arrival for it.
void keep_together(const Cluster& cluster, WorkloadId new_workload, FitResult& options) {
  for (const Membership& own : cluster.profile_of(new_workload).memberships) {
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

/// Returns each node's highest load among the metrics, with the new workload added.
Table<NodeId, Share> fullness(const Cluster& cluster, const std::vector<LoadMetric>& metrics,
                              WorkloadId new_workload) {
  Table<NodeId, Share> highest(cluster.nodes.size());
  for (const LoadMetric metric : metrics) {
    const auto load = loads(cluster, positions_of(cluster), metric);
    for (const NodeId id : load.ids()) {
      const Amount amount = load[id] + amount_of(cluster, new_workload, metric);
      highest[id] = std::max(highest[id], share_of(amount, cluster.nodes[id].capacity[metric.resource]));
    }
  }
  return highest;
}

}  // namespace

FitResult rank_nodes(const PlanningContext& context, WorkloadId new_workload) {
  const Cluster& cluster = context.cluster();
  const ProblemMapping mapping(context, positions_of(cluster));
  search::Placement placement = starting_placement(mapping);
  FitResult options = FitAnalysis(mapping, placement).options_for(new_workload);
  keep_together(cluster, new_workload, options);
  const auto limited = fullness(cluster, context.limited(), new_workload);
  refuse(options, Obstacle::kMaxLoad, "it would pass --max-load",
         [&](NodeId id) { return limited[id] > context.policy().max_load; });

  const auto balanced = fullness(cluster, context.balanced(), new_workload);
  std::ranges::stable_sort(options.possible, {}, [&](NodeId id) {
    return std::pair{-mapping.liking(mapping.item(new_workload), mapping.bin(id)),
                     context.goal() == Goal::kPack ? -balanced[id] : balanced[id]};
  });
  return options;
}

}  // namespace evenkeel::planner
