#include "check/requirements.h"

#include <algorithm>
#include <map>
#include <set>

#include "check/fit.h"
#include "check/rules.h"
#include "model/overcommit.h"

namespace evenkeel::check {
namespace {

/// Tells the workloads that have to leave the node on which they start.
class Departures {
 public:
  explicit Departures(const PlanningContext& context)
      : context_(context),
        cluster_(context.cluster()),
        start_(positions_of(cluster_)),
        members_(members_of_hard_rules(cluster_)),
        overcommitted_(cluster_.nodes.size()) {
    if (!context.policy().mends(Mend::kPlacement)) return;
    for (const ResourceId limit : overcommit_limits(cluster_)) {
      const Table<NodeId, Amount> load = loads(cluster_, start_, {limit, Figure::kRequested});
      for (const NodeId id : load.ids())
        overcommitted_[id] = overcommitted_[id] || load[id] > cluster_.nodes[id].capacity[limit];
    }
  }

  bool is_required(WorkloadId id, NodeId home) {
    const Profile& profile = cluster_.profile_of(id);
    const auto refuses = [&](FilterId own) {
      const Filter& filter = cluster_.filters[own];
      return !filter.allowed[home] && context_.policy().mends(mend_for(filter.kind));
    };
    return context_.role(home).drained || overcommitted_[home] ||
           std::ranges::any_of(profile.filters, refuses) ||
           std::ranges::any_of(profile.memberships,
                               [&](const Membership& own) { return needs_mending(own.rule); });
  }

 private:
  bool needs_mending(RuleId id) {
    const Rule& rule = cluster_.rules[id];
    if (!rule.hard() || !context_.policy().mends(mend_for(rule.kind))) return false;
    const auto [known, fresh] = broken_.try_emplace(id);
    if (fresh) known->second = breakage(context_, id, members_[id], start_) > 0;
    return known->second;
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  Positions start_;
  Table<RuleId, std::vector<Member>> members_;
  NodeSet overcommitted_;
  std::map<RuleId, bool> broken_;
};

void note_waiting_work(const PlanningContext& context, std::vector<bool>& required) {
  const Cluster& cluster = context.cluster();
  if (context.relieved() || cluster.descheduling) return;
  const FreeRoom when_empty(context, Positions(cluster.workloads.size()));
  std::set<ProfileId> seen;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const Workload& workload = cluster.workloads[id];
    if (!awaits_room(cluster, id) || (!workload.measured && !seen.insert(workload.profile).second)) continue;
    for (std::size_t at = 0; at < required.size(); ++at) {
      required[at] = required[at] || std::ranges::any_of(context.pools()[at].open, [&](NodeId node) {
                       return when_empty.takes(id, node);
                     });
    }
  }
}

}  // namespace

std::vector<bool> groups_with_requirements(const PlanningContext& context, const Plan& plan) {
  std::vector<bool> required(context.pools().size());
  note_waiting_work(context, required);
  Departures departures(context);
  for (const Action& move : plan.actions) {
    if (move.kind != ActionKind::kMove || context.cluster().workloads[move.workload].node != move.from)
      continue;
    const auto group = context.role(move.from).pool;
    if (group && !required[*group]) required[*group] = departures.is_required(move.workload, move.from);
  }
  return required;
}

}  // namespace evenkeel::check
