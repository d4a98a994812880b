#include "check/rules.h"

#include <algorithm>
#include <set>

namespace evenkeel::check {
namespace {

using Counts = std::map<std::int32_t, std::int64_t>;

/// One rule at one moment.
struct View {
  const PlanningContext& context;
  const Rule& rule;
  const std::vector<Member>& members;
  const Moment& moment;

  [[nodiscard]] std::int32_t home(const Member& member) const {
    const auto node = moment.positions[member.workload];
    return node ? context.domain(rule, *node) : kNoDomain;
  }
  [[nodiscard]] bool stays(const Member& member) const { return !moment.moving.contains(member.workload); }
  [[nodiscard]] bool may_be_in(const Member& member, std::int32_t domain) const {
    return home(member) == domain ||
           (!stays(member) && context.domain(rule, moment.moving.at(member.workload)) == domain);
  }

  /// The counted workloads that are sure to be in each domain, empty domains included.
  [[nodiscard]] Counts sure_counts() const {
    Counts counts;
    std::int32_t last = kNoDomain;
    for (const NodeId node : context.cluster().nodes.ids()) {
      const std::int32_t domain = context.domain(rule, node);
      if (std::exchange(last, domain) != domain) counts.try_emplace(domain, 0);
    }
    for (const Member& member : members) {
      if (member.counted && stays(member)) ++counts[home(member)];
    }
    counts.erase(kNoDomain);
    return counts;
  }

  [[nodiscard]] std::int64_t lowest(const Counts& counts) const {
    if (std::ssize(counts) < rule.min_domains || counts.empty()) return 0;
    return std::ranges::min(counts | std::views::values);
  }
};

bool stays_apart(const View& view, const Member& mover, std::int32_t domain) {
  return domain == kNoDomain || std::ranges::none_of(view.members, [&](const Member& other) {
           const bool clash = (mover.bound && other.counted) || (mover.counted && other.bound);
           return clash && other.workload != mover.workload && view.may_be_in(other, domain);
         });
}

bool has_company(const View& view, const Member& member, std::int32_t domain) {
  if (domain == kNoDomain) return false;
  bool first = member.counted;
  for (const Member& other : view.members) {
    if (!other.counted || other.workload == member.workload) continue;
    if (view.stays(other) && view.home(other) == domain) return true;
    if (view.home(other) != kNoDomain || !view.stays(other)) first = false;
  }
  return first;
}

bool stays_spread(const View& view, const Member& mover, std::int32_t domain) {
  if (domain == kNoDomain) return false;
  Counts counts = view.sure_counts();
  counts[domain] = std::ranges::count_if(view.members, [&](const Member& other) {
    return other.counted && other.workload != mover.workload && view.may_be_in(other, domain);
  });
  return counts[domain] + (mover.counted ? 1 : 0) - view.lowest(counts) <= view.rule.max_skew;
}

std::int64_t clashing_pairs(const View& view) {
  Counts counted;
  for (const Member& member : view.members) counted[view.home(member)] += member.counted ? 1 : 0;
  std::int64_t pairs = 0;
  for (const Member& member : view.members) {
    if (member.bound && view.home(member) != kNoDomain)
      pairs += counted[view.home(member)] - (member.counted ? 1 : 0);
  }
  return pairs;
}

std::int64_t lonely_members(const View& view) {
  return std::ranges::count_if(view.members, [&](const Member& member) {
    return member.bound && view.moment.positions[member.workload] &&
           !has_company(view, member, view.home(member));
  });
}

std::int64_t beyond_skew(const View& view) {
  const Counts counts = view.sure_counts();
  const std::int64_t most = view.lowest(counts) + view.rule.max_skew;
  std::int64_t beyond = 0;
  for (const auto& [domain, count] : counts) beyond += std::max<std::int64_t>(0, count - most);
  return beyond;
}

std::int64_t extra_homes(const View& view) {
  std::set<std::int32_t> homes;
  for (const Member& member : view.members) {
    if (member.counted && view.moment.positions[member.workload]) homes.insert(view.home(member));
  }
  return std::max<std::int64_t>(0, std::ssize(homes) - 1);
}

}  // namespace

Table<RuleId, std::vector<Member>> members_of_hard_rules(const Cluster& cluster) {
  Table<RuleId, std::vector<Member>> members(cluster.rules.size());
  for (const WorkloadId id : cluster.workloads.ids()) {
    for (const auto& [rule, bound, counted] : cluster.profile_of(id).memberships) {
      if (cluster.rules[rule].hard()) members[rule].push_back({id, bound, counted});
    }
  }
  return members;
}

bool allows_arrival(const PlanningContext& context, RuleId id, const std::vector<Member>& members,
                    const Moment& moment, const Member& mover, NodeId node) {
  const View view{context, context.cluster().rules[id], members, moment};
  const std::int32_t domain = context.domain(view.rule, node);
  switch (view.rule.kind) {
    case RuleKind::kApart:
      return context.crowded(id) || stays_apart(view, mover, domain);
    case RuleKind::kNear:
      return !mover.bound || has_company(view, mover, domain);
    case RuleKind::kSpread:
      return !mover.bound || stays_spread(view, mover, domain);
    case RuleKind::kTogether:
      break;
  }
  return true;
}

std::int64_t breakage(const PlanningContext& context, RuleId id, const std::vector<Member>& members,
                      const Positions& positions) {
  const std::map<WorkloadId, NodeId> nobody;
  const Moment moment{positions, nobody};
  const View view{context, context.cluster().rules[id], members, moment};
  switch (view.rule.kind) {
    case RuleKind::kApart:
      return clashing_pairs(view);
    case RuleKind::kNear:
      return lonely_members(view);
    case RuleKind::kSpread:
      return beyond_skew(view);
    case RuleKind::kTogether:
      break;
  }
  return extra_homes(view);
}

}  // namespace evenkeel::check
