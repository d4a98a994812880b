#include "service/binding.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/scenario.h"
#include "planner/problem/problem_mapping.h"
#include "service/checked_plan.h"

namespace evenkeel::service {
namespace {

/// Someone is waiting, and most batches are a single workload.
constexpr std::int64_t kEffort = 20;

/// Puts the batch on a node of its own that is being drained, so that the usual search and the usual
/// check do the rest.
Cluster with_waiting_room(Cluster cluster, const std::vector<WorkloadId>& batch) {
  for (Profile& profile : cluster.profiles)
    profile.protections = {{ProtectionKind::kUnjudged, "not in the batch"}};
  amend(cluster, batch, [](Profile& profile) {
    profile.protections.clear();
    profile.budgets.clear();
  });
  for (Node& node : cluster.nodes) {
    if (node.closure) node.closure->drains = false;
  }
  const NodeId room = append_isolated(cluster, {.name = "~",
                                                .capacity = cluster.nodes[NodeId{}].capacity,
                                                .own_use = Reading{},
                                                .closure = Closure{.drains = true}});
  for (const WorkloadId id : batch) cluster.workloads[id].node = room;
  return cluster;
}

}  // namespace

std::vector<Binding> find_bindings(platform::Queue queue, const Policy& policy) {
  Cluster& cluster = queue.cluster;
  impose(policy.house, cluster);
  const Selector selector = parse_selector(policy.selector);
  for (Node& node : cluster.nodes) {
    if (!selects(selector, node.labels)) node.aside = "left out by -l";
  }
  Policy own{.goal = policy.goal == Goal::kPack ? Goal::kPack : Goal::kBalance,
             .mend = {},
             .resources = policy.resources,
             .threshold = policy.threshold / 2,
             .max_load = policy.max_load,
             .max_moves = 0,
             .effort = kEffort};
  if (std::ranges::any_of(cluster.nodes, [](const Node& node) { return node.own_use.has_value(); }))
    own.usage = Figure::kMeasured;

  std::vector<Binding> bindings;
  std::map<WorkloadId, std::string> refusals;
  std::map<std::pair<std::int64_t, std::string>, std::vector<WorkloadId>> batches;
  for (const platform::Queue::Entry& entry : queue.entries) {
    const auto id = cluster.find_workload(entry.workload);
    if (!id) continue;
    const Profile& profile = cluster.profile_of(*id);
    refusals[*id] = "no node takes it beside the others that wait";
    if (planner::unjudged(profile) != nullptr || cluster.nodes.empty()) continue;
    // A resource that the cluster lacks is no reason to leave it waiting.
    batches[{-std::int64_t{profile.priority}, cluster.find_resource(entry.resource) ? entry.resource : ""}]
        .push_back(*id);
  }
  for (const auto& [key, batch] : batches) {
    own.resources = key.second.empty() ? policy.resources : std::vector{key.second};
    const Cluster staged = with_waiting_room(cluster, batch);
    for (const Action& action : checked_plan(PlanningContext(staged, own)).actions) {
      cluster.workloads[action.workload].node = action.node;
      bindings.push_back({cluster.workloads[action.workload].name, cluster.nodes[action.node].name});
      refusals.erase(action.workload);
    }
  }
  if (refusals.empty()) return bindings;
  own.resources = policy.resources;
  for (WaitingWork& waiting : planner::status_of(PlanningContext(cluster, own)).waiting) {
    if (refusals.contains(waiting.workload) && !waiting.has_room)
      refusals[waiting.workload] = std::move(waiting.cause);
  }
  for (auto& [id, why] : refusals)
    bindings.push_back({.workload = cluster.workloads[id].name, .refusal = std::move(why)});
  return bindings;
}

}  // namespace evenkeel::service
