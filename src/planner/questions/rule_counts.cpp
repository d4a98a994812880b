#include "planner/questions/rule_counts.h"

#include <set>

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
    return !(member.bound && here.counted > 0) && !(member.counted && here.bound > 0);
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

}  // namespace evenkeel::planner
