#include "planner/questions/surviving_count.h"

#include <fmt/core.h>

#include <algorithm>

#include "planner/problem/survival.h"
#include "planner/steps/round.h"

namespace evenkeel::planner {
namespace {

/// Each replica is simulated, so no more are counted.
constexpr std::int64_t kMostSimulated = 200'000;

std::int64_t losses_in(const PlanningContext& context, std::int64_t enough) {
  const ProblemMapping mapping(context, positions_of(context.cluster()));
  search::Placement placement = starting_placement(mapping);
  search::Work work = 0;
  return Survival(mapping).losses(placement, work, enough).items;
}

/// Gives a replica to each node with room in turn, as a scheduler that spreads them would.
std::vector<NodeId> dealt_out(const ReplicaCount& count) {
  std::vector<NodeId> nodes(count.on_node.ids().begin(), count.on_node.ids().end());
  std::vector<NodeId> arrivals;
  for (std::int64_t round = 0; !nodes.empty() && std::ssize(arrivals) < kMostSimulated; ++round) {
    std::erase_if(nodes, [&](NodeId id) { return count.on_node[id] <= round; });
    std::ranges::copy(nodes, std::back_inserter(arrivals));
  }
  return arrivals;
}

}  // namespace

std::int64_t work_at_risk(const PlanningContext& context) { return losses_in(context, search::kUnlimited); }

void keep_room_for_failures(const PlanningContext& context, const Positions& positions,
                            const Workload& replica, std::int64_t at_risk, ReplicaCount& count) {
  const std::vector<NodeId> arrivals = count.arrivals.empty() ? dealt_out(count) : count.arrivals;
  Cluster start = context.cluster();
  for (const WorkloadId id : positions.ids()) start.workloads[id].node = positions[id];
  const auto survives = [&](std::int64_t replicas) {
    Cluster cluster = start;
    for (const NodeId node : arrivals | std::views::take(replicas)) {
      Workload& added = cluster.workloads[cluster.workloads.add(replica)];
      added.name = fmt::format("~{:07}", cluster.workloads.size());
      added.node = node;
    }
    return losses_in(PlanningContext(cluster, context.policy()), at_risk) <= at_risk;
  };
  std::int64_t most = 0;
  for (std::int64_t too_many = std::min(std::ssize(arrivals), kMostSimulated) + 1; most + 1 < too_many;) {
    const std::int64_t tried = (most + too_many) / 2;
    (survives(tried) ? most : too_many) = tried;
  }
  if (most == count.total) return;
  Table<NodeId, std::int64_t> kept(count.on_node.size());
  for (const NodeId node : arrivals | std::views::take(most)) ++kept[node];
  Refusal reserved{Obstacle::kRule, "the room kept for --survive"};
  const auto is_reserved = [&](NodeId id) { return kept[id] < count.on_node[id]; };
  std::ranges::copy_if(kept.ids(), std::back_inserter(reserved.nodes), is_reserved);
  for (Refusal& limit : count.limited_by) std::erase_if(limit.nodes, is_reserved);
  std::erase_if(count.limited_by, [](const Refusal& limit) { return limit.nodes.empty(); });
  count.limited_by.insert(count.limited_by.begin(), std::move(reserved));
  count.total = most;
  count.on_node = std::move(kept);
}

}  // namespace evenkeel::planner
