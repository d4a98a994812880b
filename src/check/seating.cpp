#include "check/seating.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/rules.h"

namespace evenkeel::check {
namespace {

std::string first_overload(const PlanningContext& context, const Positions& positions) {
  const Cluster& cluster = context.cluster();
  for (const auto& [metrics, limit] :
       {std::pair{&context.fitted(), kFull}, {&context.limited(), context.policy().max_load}}) {
    for (const LoadMetric metric : *metrics) {
      const Table<NodeId, Amount> load = loads(cluster, positions, metric);
      for (const NodeId id : load.ids()) {
        if (load[id] > amount_within(limit, cluster.nodes[id].capacity[metric.resource]))
          return fmt::format("{} has too little {}", cluster.nodes[id].name,
                             cluster.resources[metric.resource].name);
      }
    }
  }
  return {};
}

bool holds_at_rest(const PlanningContext& context, RuleId id, const std::vector<Member>& members,
                   const Positions& positions) {
  const Cluster& cluster = context.cluster();
  if (cluster.rules[id].kind == RuleKind::kTogether) return breakage(context, id, members, positions) == 0;
  if (cluster.rules[id].kind == RuleKind::kSpread) {
    // Members that a spread only counts may skew it at will.
    return !std::ranges::all_of(members, &Member::bound) || breakage(context, id, members, positions) == 0;
  }
  const std::map<WorkloadId, NodeId> nobody;
  return std::ranges::all_of(members, [&](const Member& member) {
    const std::optional<NodeId> node = positions[member.workload];
    return !node || cluster.profile_of(member.workload).per_node ||
           allows_arrival(context, id, members, {positions, nobody}, member, *node);
  });
}

}  // namespace

std::string objection_to_seating(const PlanningContext& context, const std::set<RuleId>& excused,
                                 const std::function<bool(const Filter&)>& is_waived) {
  const Cluster& cluster = context.cluster();
  const Positions positions = positions_of(cluster);
  for (const Workload& workload : cluster.workloads) {
    const Profile& profile = cluster.profiles[workload.profile];
    if (!workload.node || profile.per_node) continue;
    const NodeId node = *workload.node;
    for (const FilterId id : profile.filters) {
      const Filter& filter = cluster.filters[id];
      if (!filter.allowed[node] && !is_waived(filter))
        return fmt::format("{} breaks {}", workload.name, filter.words);
    }
  }
  const auto members = members_of_hard_rules(cluster);
  for (const RuleId id : members.ids()) {
    const bool counts =
        !members[id].empty() && (!excused.contains(id) || cluster.rules[id].kind == RuleKind::kApart);
    if (counts && !holds_at_rest(context, id, members[id], positions))
      return "it breaks " + cluster.rules[id].words;
  }
  return first_overload(context, positions);
}

}  // namespace evenkeel::check
