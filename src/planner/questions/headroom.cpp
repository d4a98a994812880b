#include "planner/questions/headroom.h"

#include <fmt/core.h>

#include <algorithm>

#include "planner/questions/fates.h"
#include "planner/questions/replica_count.h"
#include "planner/questions/surviving_count.h"

namespace evenkeel::planner {
namespace {

/// The search holds at most so many of the replicas that fit already, and at most so many further ones.
constexpr std::int64_t kMostSearched = 500;

void withdraw(Cluster& cluster, const std::vector<WorkloadId>& workloads) {
  amend(cluster, workloads,
        [](Profile& profile) { profile.protections = {{ProtectionKind::kUnjudged, "waiting"}}; });
}

/// The work that a drain would move needs room elsewhere, as waiting work does.
void lift_drained_work(Cluster& cluster, const Policy& policy) {
  std::vector<WorkloadId> leaving;
  const PlanningContext context(cluster, policy);
  for (const WorkloadId id : cluster.workloads.ids()) {
    const std::optional<NodeId> node = cluster.workloads[id].node;
    if (node && context.role(*node).drained && cluster.profile_of(id).occupies() &&
        context.holds(id, *node).empty())
      leaving.push_back(id);
  }
  for (const WorkloadId id : leaving) cluster.workloads[id].node.reset();
}

/// Puts the other waiting work where it fits, and keeps it there. Returns how much did fit.
std::int64_t serve_waiting_work(Cluster& cluster, const Policy& policy) {
  std::vector<WorkloadId> all;
  std::int64_t served = 0;
  for (const Fate& fate : fates_as_it_stands(PlanningContext(cluster, policy))) {
    cluster.workloads[fate.workload].node = fate.node;
    served += fate.node ? 1 : 0;
    all.push_back(fate.workload);
  }
  withdraw(cluster, all);
  return served;
}

/// Makes a problem in which moves can seat more replicas than `now`. Room kept for waiting work ignores
/// `--max-load`, so that limit is taken off the capacities.
void pose_problem(Cluster& cluster, const Policy& policy, Workload replica, const ReplicaCount& now) {
  for (Node& node : cluster.nodes) {
    for (const ResourceId resource : {kCpu, kMemory})
      node.capacity[resource] = amount_within(policy.max_load, node.capacity[resource]);
  }
  std::int64_t waiting = now.total;
  if (waiting > kMostSearched) {
    // Those that fit only take their room. Their rules are left to the count that judges the moves
    // afterwards.
    Profile plain = cluster.profiles[replica.profile];
    plain.memberships.clear();
    for (const NodeId id : cluster.nodes.ids()) {
      for (const auto& [resource, amount] : plain.requests) {
        Amount& capacity = cluster.nodes[id].capacity[resource];
        if (cluster.resources[resource].requests_fit == Fit::kAlways ||
            cluster.resources[resource].measured_use_fits)
          capacity = std::max<Amount>(0, capacity - amount * now.on_node[id]);
      }
    }
    replica.profile = cluster.profiles.add(std::move(plain));
    waiting = 0;
  }
  waiting += std::min(now.ceiling - now.total, kMostSearched);
  for (std::int64_t number = 0; number < waiting; ++number) {
    replica.name = fmt::format("~{:07}", number);
    cluster.workloads.add(replica);
  }
}

}  // namespace

Headroom headroom_for(Cluster& cluster, const Policy& policy, WorkloadId replica,
                      const std::function<Plan(const PlanningContext&)>& plan) {
  Policy only_room = policy;
  only_room.goal = Goal::kMend;
  only_room.mend.clear();
  only_room.relieve.clear();
  only_room.pools.clear();
  cluster.descheduling.reset();
  if (cluster.work_moves) lift_drained_work(cluster, only_room);
  Workload pattern = cluster.workloads[replica];
  pattern.profile = cluster.profiles.add(Profile(cluster.profile_of(replica)));
  withdraw(cluster, {replica});
  Headroom headroom;
  if (std::ranges::count_if(cluster.workloads, [](const Workload& own) { return !own.node; }) > 1)
    headroom.served_first = serve_waiting_work(cluster, only_room);

  const PlanningContext context(cluster, only_room);
  const bool must_survive = policy.survive != Survive::kNone;
  const std::int64_t at_risk = must_survive ? work_at_risk(context) : 0;
  const auto count_with = [&](const Positions& positions) {
    ReplicaCount count = count_replicas(context, positions, replica);
    if (must_survive) keep_room_for_failures(context, positions, pattern, at_risk, count);
    return count;
  };
  const ReplicaCount now = count_with(positions_of(cluster));
  headroom.now = headroom.after_moves = now.total;
  headroom.limited_by = now.limited_by;
  if (!cluster.work_moves || policy.max_moves == 0 || now.ceiling <= now.total) return headroom;

  Cluster trial = cluster;
  pose_problem(trial, policy, pattern, now);
  Policy to_capacity = only_room;
  to_capacity.max_load = kFull;
  to_capacity.survive = Survive::kNone;
  Plan moves = plan(PlanningContext(trial, to_capacity));
  ReplicaCount after = count_with(positions_after(cluster, moves));
  if (after.total <= now.total) return headroom;
  headroom.after_moves = after.total;
  headroom.limited_by = std::move(after.limited_by);
  headroom.actions = std::move(moves.actions);
  return headroom;
}

}  // namespace evenkeel::planner
