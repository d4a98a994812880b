#include "planner/constraints/group_term.h"

#include <map>
#include <set>

#include "planner/constraints/terms.h"

namespace evenkeel::planner {

using search::Cost;
using search::kNoBin;

namespace {

constexpr std::uint32_t kNoGroup = search::kNoItem;

MemberCounts member_counts_of(bool bound, bool counted) {
  return {bound ? 1 : 0, counted ? 1 : 0, bound && counted ? 1 : 0};
}

Table<RuleId, bool> hard_rules_binding_waiting_work(const ProblemMapping& mapping) {
  const Cluster& cluster = mapping.cluster();
  Table<RuleId, bool> found(cluster.rules.size());
  for (const Item item : mapping.exemplars()) {
    if (mapping.problem().items[item].origin != kNoBin) continue;
    for (const WorkloadId id : mapping.members(item)) {
      for (const Membership& own : cluster.profile_of(id).memberships) {
        if (own.bound) found[own.rule] = cluster.rules[own.rule].hard();
      }
    }
  }
  return found;
}

}  // namespace

GroupTerm::GroupTerm(const ProblemMapping& mapping, const Constraint& constraint, Judged judged)
    : problem_(&mapping.problem()), constraint_(&constraint), judged_(judged) {
  const auto shared = std::make_shared<Shared>();
  shared_ = shared;
  Table<RuleId, std::uint32_t> groups(mapping.cluster().rules.size(), kNoGroup);
  add_groups(mapping, *shared, groups);
  add_roles(mapping, *shared, groups);
  take_start(mapping, *shared);
}

void GroupTerm::add_groups(const ProblemMapping& mapping, Shared& shared,
                           Table<RuleId, std::uint32_t>& groups) const {
  const PlanningContext& context = mapping.context();
  std::map<std::pair<TopologyId, bool>, std::pair<std::size_t, std::int32_t>> divisions;
  const bool is_for_waiting = judged_ == Judged::kWaitingWork;
  const Table<RuleId, bool> awaited =
      is_for_waiting ? hard_rules_binding_waiting_work(mapping) : Table<RuleId, bool>{};
  for (const RuleId id : groups.ids()) {
    const Rule& rule = mapping.cluster().rules[id];
    if (rule.kind != constraint_->kind() || (is_for_waiting && !awaited[id])) continue;
    const auto [at, fresh] = divisions.try_emplace({rule.topology, rule.skips_closed_nodes});
    if (fresh) {
      auto& domains = shared.domains.emplace_back();
      for (Bin bin = 0; bin < problem_->bins; ++bin)
        domains.push_back(context.domain(rule, mapping.node(bin)));
      std::set<std::int32_t> distinct(domains.begin(), domains.end());
      distinct.erase(kNoDomain);
      at->second = {shared.domains.size() - 1, static_cast<std::int32_t>(distinct.size())};
    }
    groups[id] = static_cast<std::uint32_t>(shared.groups.size());
    shared.groups.push_back(
        {.id = id,
         .facts = {&rule, at->second.second, context.crowded(id)},
         .division = at->second.first,
         .mended = !is_for_waiting && rule.hard() && context.policy().mends(mend_for(rule.kind))});
  }
}

void GroupTerm::add_roles(const ProblemMapping& mapping, Shared& shared,
                          const Table<RuleId, std::uint32_t>& groups) const {
  for (const Item item : mapping.exemplars()) {
    const auto first = std::ssize(shared.roles);
    shared.first_role.push_back(static_cast<std::uint32_t>(first));
    const bool counts = problem_->items[item].origin != kNoBin || judged_ == Judged::kWaitingWork ||
                        constraint_->kind() == RuleKind::kApart;
    for (const WorkloadId id : mapping.members(item)) {
      for (const Membership& membership : mapping.cluster().profile_of(id).memberships) {
        const std::uint32_t group = groups[membership.rule];
        if (group == kNoGroup || (!membership.bound && !membership.counted)) continue;
        auto role = std::ranges::find(shared.roles.begin() + first, shared.roles.end(), group, &Role::group);
        if (role == shared.roles.end()) role = shared.roles.insert(role, {group, {}, {}});
        role->arriving = role->arriving + member_counts_of(membership.bound, membership.counted);
        if (counts) role->members = role->arriving;
      }
    }
  }
  shared.first_role.push_back(static_cast<std::uint32_t>(shared.roles.size()));
}

void GroupTerm::take_start(const ProblemMapping& mapping, Shared& shared) {
  std::vector<Bin> origins;
  bool disjoint = true;
  for (Item item = 0; item < problem_->items.size(); ++item) {
    const Bin origin = origins.emplace_back(problem_->items[item].origin);
    int mended_groups = 0;
    for (const Role& role : roles_of(item)) {
      Group& group = shared.groups[role.group];
      group.items.push_back(item);
      // A drain cannot help crowding such a group further, but should leave it as even as it can be.
      if (group.facts.crowded && origin != kNoBin && mapping.context().role(mapping.node(origin)).drained) {
        group.may_worsen = group.mended = true;
      }
      mended_groups += group.mended ? 1 : 0;
    }
    disjoint = disjoint && mended_groups <= 1;
  }
  states_.reserve(shared.groups.size());
  for (Group& group : shared.groups) {
    DomainCounts counts = counts_of(static_cast<std::uint32_t>(states_.size()), origins);
    group.excess_at_start = constraint_->excess(group.facts, counts);
    if (group.mended && group.excess_at_start > 0) {
      const std::int64_t moves = constraint_->moves_to_mend(group.facts, counts);
      shared.fewest_moves = disjoint ? shared.fewest_moves + moves : std::max(shared.fewest_moves, moves);
    }
    states_.push_back({std::move(counts), group.excess_at_start});
  }
}

MemberCounts GroupTerm::members_in(std::uint32_t group, Item item) const {
  return std::ranges::find(roles_of(item), group, &Role::group)->members;
}

DomainCounts GroupTerm::counts_of(std::uint32_t group, std::span<const Bin> bins) const {
  const Group& own = shared_->groups[group];
  DomainCounts counts;
  counts.entries.reserve(
      std::min<std::size_t>(own.items.size(), static_cast<std::size_t>(own.facts.domains) + 1));
  for (const Item item : own.items) {
    if (bins[item] != kNoBin) enter(counts, domain_of(own, bins[item]), members_in(group, item), 1);
  }
  return counts;
}

void GroupTerm::enter(DomainCounts& counts, std::int32_t domain, MemberCounts members, int sign) const {
  auto entry = std::ranges::lower_bound(counts.entries, domain, {}, &DomainCounts::Entry::domain);
  if (entry == counts.entries.end() || entry->domain != domain)
    entry = counts.entries.insert(entry, {domain, {}});
  MemberCounts& sum = entry->members;
  counts.summed_excess -= constraint_->excess_in(domain, sum);
  sum = sign > 0 ? sum + members : sum - members;
  counts.summed_excess += constraint_->excess_in(domain, sum);
  if (domain != kNoDomain) counts.counted += sign * members.counted;
  if (sum.bound == 0 && sum.counted == 0) counts.entries.erase(entry);
}

Cost GroupTerm::cost_at(const Group& group, std::int64_t excess) {
  const Rule& rule = *group.facts.rule;
  // The preference is squared, so that what users asked for outweighs the weak default wish to keep replicas
  // apart.
  if (!rule.hard()) return {.disruption = 10 * std::int64_t{rule.preference} * rule.preference * excess};
  // Bringing only part of a group together mends nothing.
  const std::int64_t owed = rule.kind == RuleKind::kTogether ? std::min<std::int64_t>(1, excess) : excess;
  return {.new_violations = group.may_worsen ? 0 : std::max<std::int64_t>(0, excess - group.excess_at_start),
          .unmet = group.mended ? kMendWeight * owed : 0};
}

void GroupTerm::count(Item item, Bin bin, int sign, Cost& cost) {
  for (const Role& role : roles_of(item)) {
    const Group& group = shared_->groups[role.group];
    State& state = states_[role.group];
    enter(state.counts, domain_of(group, bin), role.members, sign);
    const std::int64_t excess = constraint_->excess(group.facts, state.counts);
    if (excess == state.excess) continue;
    cost = cost + cost_at(group, excess) - cost_at(group, state.excess);
    state.excess = excess;
  }
}

Cost GroupTerm::cost_of(std::span<const Bin> bins) const {
  Cost cost;
  for (std::uint32_t at = 0; at < shared_->groups.size(); ++at) {
    const Group& group = shared_->groups[at];
    cost = cost + cost_at(group, constraint_->excess(group.facts, counts_of(at, bins)));
  }
  return cost;
}

std::optional<RuleId> GroupTerm::refusing_rule(Item item, Bin bin) const {
  if (judged_ == (problem_->items[item].origin == kNoBin ? Judged::kRunningWork : Judged::kWaitingWork))
    return std::nullopt;
  for (const Role& role : roles_of(item)) {
    const Group& group = shared_->groups[role.group];
    if (!group.facts.rule->hard()) continue;
    if (!constraint_->allows(group.facts, states_[role.group].counts, role.arriving, domain_of(group, bin)))
      return group.id;
  }
  return std::nullopt;
}

std::optional<RuleId> GroupTerm::worsened_rule(Item item) const {
  // A scheduler asks only whether the arrival itself may come.
  if (judged_ == Judged::kWaitingWork) return std::nullopt;
  for (const Role& role : roles_of(item)) {
    const Group& group = shared_->groups[role.group];
    if (cost_at(group, states_[role.group].excess).new_violations > 0) return group.id;
  }
  return std::nullopt;
}

bool GroupTerm::offends(const Role& role, Bin at) const {
  const Group& group = shared_->groups[role.group];
  const State& state = states_[role.group];
  return judged_ != Judged::kWaitingWork && at != kNoBin && state.excess > 0 && group.facts.rule->hard() &&
         constraint_->offends(group.facts, state.counts, role.members, domain_of(group, at));
}

std::vector<RuleId> GroupTerm::offended_rules(Item item, Bin at) const {
  std::vector<RuleId> rules;
  for (const Role& role : roles_of(item)) {
    if (offends(role, at)) rules.push_back(shared_->groups[role.group].id);
  }
  return rules;
}

std::int64_t GroupTerm::unmet_of(Item item, Bin at) const {
  const auto owes = [&](const Role& role) {
    const Group& group = shared_->groups[role.group];
    return group.mended && offends(role, at) &&
           !constraint_->is_at_its_best(group.facts, states_[role.group].counts);
  };
  return std::ranges::any_of(roles_of(item), owes) ? kMendWeight : 0;
}

Item GroupTerm::blocker(Item item, Bin bin, std::span<const Bin> bins) const {
  if (constraint_->kind() != RuleKind::kApart) return search::kNoItem;
  const auto rule = refusing_rule(item, bin);
  for (const Role& role : roles_of(item)) {
    const Group& group = shared_->groups[role.group];
    if (group.id != rule) continue;
    for (const Item other : group.items) {
      if (bins[other] == kNoBin || domain_of(group, bins[other]) != domain_of(group, bin)) continue;
      const MemberCounts theirs = members_in(role.group, other);
      if (role.members.bound * theirs.counted + role.members.counted * theirs.bound > 0) return other;
    }
  }
  return search::kNoItem;
}

void GroupTerm::add_companions(Item item, std::vector<Item>& companions) const {
  if (constraint_->kind() != RuleKind::kTogether) return;
  for (const Role& role : roles_of(item)) {
    const Group& group = shared_->groups[role.group];
    if (!group.mended) continue;
    std::ranges::copy_if(group.items, std::back_inserter(companions),
                         [&](Item other) { return other != item; });
  }
}

std::vector<const GroupTerm*> group_terms(const search::Placement& placement) {
  std::vector<const GroupTerm*> found;
  for (const auto& term : placement.terms()) {
    if (const auto* group = dynamic_cast<const GroupTerm*>(term.get())) found.push_back(group);
  }
  return found;
}

}  // namespace evenkeel::planner
