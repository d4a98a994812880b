#include <map>

#include "planner/explain/fit_analysis.h"
#include "planner/planner.h"
#include "planner/steps/round.h"

namespace evenkeel::planner {
namespace {

std::vector<Group> groups_of(const PlanningContext& context, const std::vector<BrokenRule>& broken) {
  const Cluster& cluster = context.cluster();
  std::map<RuleId, Group> by_rule;
  for (const WorkloadId id : cluster.workloads.ids()) {
    for (const Membership& membership : cluster.profile_of(id).memberships) {
      if (!cluster.rules[membership.rule].listed) continue;
      Group& group = by_rule.try_emplace(membership.rule, Group{membership.rule}).first->second;
      group.members.push_back(id);
      group.cpu += amount_of(cluster, id, {kCpu, context.figure()});
      group.memory += amount_of(cluster, id, {kMemory, context.figure()});
      group.disk += cluster.workloads[id].disk;
    }
  }
  for (const BrokenRule& rule : broken) {
    const auto group = rule.rule ? by_rule.find(*rule.rule) : by_rule.end();
    if (group != by_rule.end()) group->second.broken = true;
  }
  std::vector<Group> groups;
  groups.reserve(by_rule.size());
  for (auto& entry : by_rule) groups.push_back(std::move(entry.second));
  return groups;
}

}  // namespace

Status status_of(const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  const ProblemMapping mapping(context, positions_of(cluster));
  search::Placement placement = starting_placement(mapping);
  FitAnalysis analysis(mapping, placement);
  FailoverReport failover = analysis.failover_with_waiting_work();
  Status status{.broken = analysis.broken_rules(),
                .irreplaceable = std::move(failover.irreplaceable),
                .casualties = std::move(failover.casualties),
                .unexamined = failover.unexamined};
  status.groups = groups_of(context, status.broken);

  const std::vector<WaitingWork> homeless = analysis.homeless_work();
  auto next = homeless.begin();
  for (const WorkloadId id : cluster.workloads.ids()) {
    if (cluster.workloads[id].node) continue;
    const bool has_room = next == homeless.end() || next->workload != id;
    status.waiting.push_back(has_room ? WaitingWork{id, "there is room for it", true} : *next++);
  }
  return status;
}

}  // namespace evenkeel::planner
