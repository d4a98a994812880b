#include "planner/questions/rule_counts.h"

#include <set>
#include <utility>

namespace evenkeel::planner {

void RuleCounts::watch(RuleId rule) {
  const Cluster& cluster = context_->cluster();
  const Rule& own = cluster.rules[rule];
  if (!own.hard() || tallies_.contains(rule)) return;
  const auto [known, fresh] = domain_counts_.try_emplace({own.topology, own.skips_closed_nodes});
  if (fresh) {
    std::set<std::int32_t> domains;
    for (const NodeId node : cluster.nodes.ids()) domains.insert(context_->domain(own, node));
    domains.erase(kNoDomain);
    known->second = std::ssize(domains);
  }
  tallies_[rule] = {.histogram = {{0, known->second}}, .domains = known->second};
}

void RuleCounts::add(const Profile& profile, NodeId node) {
  for (const Membership& member : profile.memberships) {
    const auto found = tallies_.find(member.rule);
    if (found == tallies_.end()) continue;
    const std::int32_t domain = context_->domain(context_->cluster().rules[member.rule], node);
    if (domain == kNoDomain) continue;
    Tally& tally = found->second;
    Members& members = tally.by_domain[domain];
    members.bound += member.bound ? 1 : 0;
    if (!member.counted) continue;
    if (--tally.histogram[members.counted] == 0) tally.histogram.erase(members.counted);
    ++tally.histogram[++members.counted];
    ++tally.counted;
  }
}

bool RuleCounts::allows(const Membership& member, const Tally& tally, NodeId node) const {
  const Rule& rule = context_->cluster().rules[member.rule];
  const std::int32_t domain = context_->domain(rule, node);
  if (domain == kNoDomain) return rule.kind == RuleKind::kApart || !member.bound;
  const auto found = tally.by_domain.find(domain);
  const Members here = found == tally.by_domain.end() ? Members{} : found->second;
  if (rule.kind == RuleKind::kApart)
    return (!member.bound || here.counted == 0) && (!member.counted || here.bound == 0);
  if (!member.bound) return true;
  if (rule.kind != RuleKind::kSpread) return here.counted > 0 || (member.counted && tally.counted == 0);
  const std::int64_t lowest = tally.domains < rule.min_domains ? 0 : tally.histogram.begin()->first;
  return here.counted + (member.counted ? 1 : 0) - lowest <= rule.max_skew;
}

std::optional<RuleId> RuleCounts::refusal(const Profile& profile, NodeId node) const {
  for (const Membership& member : profile.memberships) {
    const auto found = tallies_.find(member.rule);
    if (found != tallies_.end() && !allows(member, found->second, node)) return member.rule;
  }
  return std::nullopt;
}

void keep_possible_arrivals(const PlanningContext& context, Positions positions, std::vector<Fate>& fates) {
  const Cluster& cluster = context.cluster();
  RuleCounts counts(context);
  // The rules cannot tell apart the arrivals of one profile in the same domains.
  std::map<std::pair<ProfileId, std::vector<std::int32_t>>, std::vector<Fate*>> queues;
  for (Fate& fate : fates) {
    positions[fate.workload].reset();
    if (!fate.node) continue;
    const NodeId node = *fate.node;
    std::vector<std::int32_t> domains;
    for (const Membership& own : cluster.profile_of(fate.workload).memberships) {
      const Rule& rule = cluster.rules[own.rule];
      if (!rule.hard() || rule.kind == RuleKind::kApart) continue;
      counts.watch(own.rule);
      domains.push_back(context.domain(rule, node));
    }
    if (!domains.empty())
      queues[{cluster.workloads[fate.workload].profile, std::move(domains)}].push_back(&fate);
  }
  if (queues.empty()) return;
  for (const WorkloadId id : positions.ids()) {
    if (const auto node = positions[id]) counts.add(cluster.profile_of(id), *node);
  }
  const auto refusal_of = [&](const Fate* fate) {
    return counts.refusal(cluster.profile_of(fate->workload), fate->node.value_or(NodeId{}));
  };
  for (bool progress = true; std::exchange(progress, false);) {
    for (auto& [key, queue] : queues) {
      if (queue.empty() || refusal_of(queue.back())) continue;
      counts.add(cluster.profiles[key.first], queue.back()->node.value_or(NodeId{}));
      queue.pop_back();
      progress = true;
    }
    std::erase_if(queues, [](const auto& entry) { return entry.second.empty(); });
  }
  for (const auto& entry : queues) {
    const std::string& rule = cluster.rules[refusal_of(entry.second.back()).value_or(RuleId{})].words;
    for (Fate* fate : entry.second)
      *fate = {fate->workload, std::nullopt, "no node with room was found that suits its " + rule};
  }
}

}  // namespace evenkeel::planner
