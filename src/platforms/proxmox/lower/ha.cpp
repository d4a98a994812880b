#include <algorithm>

#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

constexpr std::int32_t kPreferredWeight = 100;

/// Returns whether HA would place a guest on the node. evenkeel's own closures do not count, since HA knows
/// nothing of them.
bool is_usable(const Node& node, const HaRecords& ha) {
  return node.power == Power::kOn && (!node.closure || node.closure->ours) &&
         !ha.in_our_maintenance.contains(node.name);
}

void lower_nodes_of(Lowering& lowering, WorkloadId id, const HaNodes& rule, bool failback) {
  const auto is_member = [&](const Node& node) { return rule.priorities.contains(node.name) != rule.avoids; };
  const auto priority = [&](const Node& node) { return rule.avoids ? 0 : rule.priorities.at(node.name); };
  std::optional<std::int64_t> top;
  for (const Node& node : lowering.cluster.nodes) {
    if (is_usable(node, lowering.records.ha) && is_member(node))
      top = std::max(top.value_or(0), priority(node));
  }
  Profile& profile = lowering.profile(id);
  if (rule.strict) profile.filters.push_back(lowering.filter(FilterKind::kPlacement, rule.words, is_member));
  if (!top) return;
  const FilterId best =
      lowering.filter(FilterKind::kPlacement, "best nodes of " + rule.words,
                      [&](const Node& node) { return is_member(node) && priority(node) == top; });
  // With failback, HA would move it straight back from anywhere else.
  if (failback) {
    profile.filters.push_back(best);
  } else {
    profile.preferences.push_back({best, kPreferredWeight});
  }
}

}  // namespace

void lower_ha(Lowering& lowering) {
  const HaRecords& ha = lowering.records.ha;
  Cluster& cluster = lowering.cluster;
  std::map<std::int64_t, WorkloadId> by_number;
  for (const WorkloadId id : lowering.guests.ids()) {
    const auto managed = ha.guests.find(number_in(cluster.workloads[id].name));
    if (managed == ha.guests.end()) continue;
    const HaGuest& guest = managed->second;
    by_number.emplace(managed->first, id);
    if (guest.nodes) lower_nodes_of(lowering, id, *guest.nodes, guest.failback);
    if (ha.disarmed) lowering.protect(id, ProtectionKind::kNever, "HA is disarmed");
    if (ha.balances && guest.auto_rebalance)
      lowering.protect(id, ProtectionKind::kDrainOnly, "left to the built-in balancer");
  }
  for (const HaAffinity& affinity : ha.affinities) {
    const RuleId rule = cluster.rules.add({.kind = affinity.together ? RuleKind::kTogether : RuleKind::kApart,
                                           .words = affinity.name,
                                           .listed = true});
    for (const std::int64_t number : std::set(affinity.members.begin(), affinity.members.end())) {
      if (!by_number.contains(number)) continue;
      // HA itself takes a stopped member along with the others.
      Profile& profile = lowering.profile(by_number[number]);
      const bool counts = !affinity.together || !profile.dormant;
      profile.memberships.push_back({rule, counts, counts});
    }
  }
  if (!ha.balances) return;
  for (Node& node : cluster.nodes) node.permanent = true;
  cluster.notes.emplace_back(
      "The built-in balancer is on, so HA guests move only for a drain and no node is emptied. It may refill "
      "a "
      "drained node unless that is in HA maintenance.");
}

}  // namespace evenkeel::proxmox
