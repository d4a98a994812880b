#include "planner/fleet/homes.h"

#include <algorithm>

#include "model/questions/new_nodes.h"
#include "planner/questions/rule_counts.h"

namespace evenkeel::planner {
namespace {

bool draws_together(const Rule& rule) {
  return rule.kind == RuleKind::kNear || rule.kind == RuleKind::kTogether;
}

class HomeFinder {
 public:
  explicit HomeFinder(const PlanningContext& context)
      : cluster_(context.cluster()), counts_(context), homes_{.node = Positions(cluster_.workloads.size())} {
    Table<TopologyId, bool> by_host;
    for (const Topology& topology : cluster_.topologies) by_host.add(is_by_host(cluster_, topology));
    for (const Rule& rule : cluster_.rules) homes_.by_host.add(by_host[rule.topology]);
    for (const WorkloadId id : cluster_.workloads.ids()) homes_.leader.add(id);
    for (const Profile& profile : cluster_.profiles) watch_rules_of(profile);
  }

  Homes find(std::vector<WorkloadId> work) && {
    for (const WorkloadId id : cluster_.workloads.ids()) {
      if (const auto node = cluster_.workloads[id].node; node && cluster_.profile_of(id).per_node)
        settle(id, *node);
    }
    std::erase_if(work, [&](WorkloadId id) {
      return std::ranges::none_of(cluster_.profile_of(id).memberships,
                                  [&](const Membership& own) { return watched_.contains(own.rule); });
    });
    for (bool changed = true; changed;) {
      changed =
          std::erase_if(work, [&](WorkloadId id) { return tries(id, cluster_.workloads[id].node); }) > 0 ||
          std::erase_if(work, [&](WorkloadId id) { return tries_anywhere(id); }) > 0;
    }
    for (const WorkloadId id : work) give_up(id);
    join_companions();
    return std::move(homes_);
  }

 private:
  void watch_rules_of(const Profile& profile) {
    // Work that shares a node with a companion must also be apart from that one's enemies.
    const bool has_companion = std::ranges::any_of(profile.memberships, [&](const Membership& own) {
      return cluster_.rules[own.rule].hard() && homes_.by_host[own.rule] &&
             draws_together(cluster_.rules[own.rule]);
    });
    for (const Membership& own : profile.memberships) {
      if (!cluster_.rules[own.rule].hard() || (homes_.by_host[own.rule] && !has_companion)) continue;
      watched_.insert(own.rule);
      counts_.watch(own.rule);
    }
  }

  void settle(WorkloadId id, NodeId node) {
    counts_.add(cluster_.profile_of(id), node);
    homes_.node[id] = node;
  }

  bool tries(WorkloadId id, std::optional<NodeId> node) {
    const Profile& profile = cluster_.profile_of(id);
    if (!node || counts_.refusal(profile, *node)) return false;
    if (!std::ranges::all_of(profile.filters,
                             [&](FilterId own) { return cluster_.filters[own].allowed[*node]; }))
      return false;
    settle(id, *node);
    return true;
  }

  bool tries_anywhere(WorkloadId id) {
    return std::ranges::any_of(cluster_.nodes.ids(), [&](NodeId node) { return tries(id, node); });
  }

  /// A rule that holds only on arrival does not drive out work that runs already.
  void give_up(WorkloadId id) {
    const Profile& profile = cluster_.profile_of(id);
    const std::optional<NodeId> node = cluster_.workloads[id].node;
    const std::optional<RuleId> rule = counts_.refusal(profile, node.value_or(NodeId{}));
    const auto first_watched = std::ranges::find_if(
        profile.memberships, [&](const Membership& own) { return watched_.contains(own.rule); });
    const auto is_apart = [&](const Membership& own) {
      return watched_.contains(own.rule) && cluster_.rules[own.rule].kind == RuleKind::kApart;
    };
    if (!node || !rule || std::ranges::any_of(profile.memberships, is_apart)) {
      homes_.refused[id] = rule.value_or(first_watched->rule);
      return;
    }
    for (const Membership& own : profile.memberships) {
      if (watched_.contains(own.rule)) homes_.left_broken.insert(own.rule);
    }
    settle(id, *node);
  }

  WorkloadId leader_of(WorkloadId id) {
    auto& leader = homes_.leader;
    while (leader[id] != id) id = leader[id] = leader[leader[id]];
    return id;
  }

  void join_companions() {
    std::map<std::pair<RuleId, NodeId>, std::vector<std::pair<WorkloadId, Membership>>> company;
    for (const WorkloadId id : homes_.node.ids()) {
      const std::optional<NodeId> home = homes_.node[id];
      if (!home || cluster_.profile_of(id).per_node) continue;
      for (const Membership& own : cluster_.profile_of(id).memberships) {
        if (watched_.contains(own.rule) && homes_.by_host[own.rule] &&
            draws_together(cluster_.rules[own.rule]))
          company[{own.rule, *home}].emplace_back(id, own);
      }
    }
    for (const auto& members : company | std::views::values) {
      const auto counted =
          std::ranges::find_if(members, [](const auto& member) { return member.second.counted; });
      for (const auto& [id, own] : members) {
        if (own.bound && counted != members.end()) homes_.leader[leader_of(id)] = leader_of(counted->first);
      }
    }
    for (const WorkloadId id : homes_.leader.ids()) homes_.leader[id] = leader_of(id);
  }

  const Cluster& cluster_;
  RuleCounts counts_;
  std::set<RuleId> watched_;
  Homes homes_;
};

}  // namespace

Homes find_homes(const PlanningContext& context, const std::vector<WorkloadId>& work) {
  return HomeFinder(context).find(work);
}

}  // namespace evenkeel::planner
