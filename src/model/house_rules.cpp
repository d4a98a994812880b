#include "model/house_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/overcommit.h"
#include "model/policy.h"

namespace evenkeel {
namespace {

constexpr std::int32_t kPreferredWeight = 50;

bool is_named(const std::string& pattern, const Node& node) {
  return matches_pattern(lower_case(pattern), lower_case(node.name));
}

void impose_pin(const HouseRule& rule, const std::vector<WorkloadId>& members, Cluster& cluster) {
  Filter pin{FilterKind::kPin, fmt::format("pin of {} to {}", rule.name, some_of(rule.nodes))};
  for (const Node& node : cluster.nodes) {
    pin.allowed.add(
        std::ranges::any_of(rule.nodes, [&](const std::string& pattern) { return is_named(pattern, node); }));
  }
  const FilterId filter = cluster.filters.add(std::move(pin));
  amend(cluster, members, [&](Profile& profile) {
    if (!rule.strict) {
      profile.preferences.push_back({filter, kPreferredWeight});
      return;
    }
    // A workload's own pins and the rules' are alternatives: each adds nodes.
    const auto own = std::ranges::find_if(
        profile.filters, [&](FilterId id) { return cluster.filters[id].kind == FilterKind::kPin; });
    if (own == profile.filters.end()) {
      profile.filters.push_back(filter);
      return;
    }
    Filter joined = cluster.filters[*own];
    joined.words += " or " + cluster.filters[filter].words;
    for (const NodeId id : cluster.nodes.ids())
      joined.allowed[id] = joined.allowed[id] || cluster.filters[filter].allowed[id];
    *own = cluster.filters.add(std::move(joined));
  });
}

/// A misspelt entry would otherwise hide behind those that match.
void note_idle_entries(const HouseRule& rule, Cluster& cluster) {
  std::vector<std::string> idle;
  const WorkloadSelector& whole = rule.workloads;
  if (whole.names.size() + whole.tags.size() + whole.pools.size() > 1) {
    for (const auto list : {&WorkloadSelector::names, &WorkloadSelector::tags, &WorkloadSelector::pools}) {
      for (const std::string& entry : whole.*list) {
        WorkloadSelector alone;
        alone.*list = {entry};
        if (chosen(cluster, alone).empty()) idle.push_back(entry);
      }
    }
  }
  for (const std::string& pattern : rule.nodes) {
    if (std::ranges::none_of(cluster.nodes, [&](const Node& node) { return is_named(pattern, node); }))
      idle.push_back(pattern);
  }
  if (!idle.empty())
    cluster.notes.push_back(fmt::format("In the rule {}, nothing matches {}.", rule.name, some_of(idle)));
}

void impose_rule(const HouseRule& rule, Cluster& cluster) {
  const std::vector<WorkloadId> members = chosen(cluster, rule.workloads);
  if (!members.empty()) note_idle_entries(rule, cluster);
  if (members.empty()) {
    const WorkloadSelector by_labels_alone{.labels = rule.workloads.labels};
    if (rule.workloads != by_labels_alone)
      cluster.notes.push_back(fmt::format("The rule {} matches no {}.", rule.name, cluster.noun));
  } else if (rule.kind == HouseRuleKind::kPin) {
    impose_pin(rule, members, cluster);
  } else if (rule.kind == HouseRuleKind::kIgnore) {
    amend(cluster, members, [&](Profile& profile) {
      profile.protections.push_back({ProtectionKind::kNever, "ignored: " + rule.name});
    });
  } else if (rule.kind == HouseRuleKind::kAllow) {
    const Policy lifting{.allow = rule.allow};
    amend(cluster, members, [&](Profile& profile) {
      std::erase_if(profile.protections,
                    [&](const Protection& own) { return has_flag(own.kind) && lifting.allows(own.kind); });
    });
  } else {
    const bool apart = rule.kind == HouseRuleKind::kApart;
    const RuleId id =
        cluster.rules.add({.kind = apart ? RuleKind::kApart : RuleKind::kTogether,
                           .words = (apart ? "anti-affinity group " : "affinity group ") + rule.name,
                           .topology = cluster.topologies.add(host_topology(cluster.nodes.size())),
                           .preference = rule.strict ? 0 : kPreferredWeight,
                           .listed = true,
                           .yields_when_crowded = apart && rule.strict});
    amend(cluster, members,
          [&](Profile& profile) { profile.memberships.push_back({id, !profile.dormant, !profile.dormant}); });
  }
}

void impose_reserves(const std::vector<Reserve>& reserves, Cluster& cluster) {
  for (Node& node : cluster.nodes) {
    for (const ResourceId resource : {kCpu, kMemory}) {
      const Reserve* own = nullptr;
      for (const Reserve& reserve : reserves) {
        if (reserve.resource != cluster.resources[resource].name) continue;
        if (reserve.node == node.name || (reserve.node.empty() && (own == nullptr || own->node.empty())))
          own = &reserve;
      }
      if (own != nullptr && own->amount < node.capacity[resource]) node.capacity[resource] -= own->amount;
    }
  }
}

void ignore_nodes(const std::vector<std::string>& names, Cluster& cluster) {
  if (names.empty()) return;
  NodeSet ignored(cluster.nodes.size());
  for (const std::string& name : names) {
    const auto id = cluster.find_node(name);
    if (!id) continue;
    ignored[*id] = true;
    cluster.nodes[*id].closure = Closure{"ignored"};
  }
  std::vector<WorkloadId> residents;
  for (const WorkloadId id : cluster.workloads.ids()) {
    if (const auto node = cluster.workloads[id].node; node && ignored[*node]) residents.push_back(id);
  }
  amend(cluster, residents, [&](Profile& profile) {
    profile.protections = {{ProtectionKind::kNever, "on an ignored node"}};
    profile.filters.clear();
    // What the platform itself enforces still holds.
    std::erase_if(profile.memberships,
                  [&](const Membership& member) { return cluster.rules[member.rule].listed; });
  });
}

void note_unknown_names(const HouseRules& house, Cluster& cluster) {
  std::vector<std::string> named = house.maintenance;
  named.insert(named.end(), house.ignored_nodes.begin(), house.ignored_nodes.end());
  for (const Reserve& reserve : house.reserves) named.push_back(reserve.node);
  std::erase_if(named, [&](const std::string& name) { return name.empty() || cluster.find_node(name); });
  if (named.empty()) return;
  cluster.notes.push_back(fmt::format("The settings name {}, but there is no such node.", some_of(named)));
}

}  // namespace

std::vector<WorkloadId> chosen(const Cluster& cluster, const WorkloadSelector& selector) {
  const Selector by_labels = parse_selector(selector.labels);
  const bool listless = selector.names.empty() && selector.tags.empty() && selector.pools.empty();
  std::vector<WorkloadId> found;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const Workload& workload = cluster.workloads[id];
    const Labels& labels = cluster.profile_of(id).labels;
    const std::string* pool = find_label(labels, kPoolLabel);
    const auto is_called = [&](const std::string& pattern) {
      const std::string_view bare = std::string_view(workload.name).substr(workload.name.find('/') + 1);
      return matches_pattern(pattern, workload.name) || matches_pattern(pattern, cluster.alias_of(id)) ||
             matches_pattern(pattern, bare);
    };
    const auto has_tag = [&](const std::string& tag) {
      return find_label(labels, std::string(kTagPrefix) + lower_case(tag)) != nullptr;
    };
    const bool listed = listless || std::ranges::any_of(selector.names, is_called) ||
                        std::ranges::any_of(selector.tags, has_tag) ||
                        (pool != nullptr && std::ranges::count(selector.pools, *pool) > 0);
    if (listed && selects(by_labels, labels) && !cluster.profile_of(id).per_node) found.push_back(id);
  }
  return found;
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  const std::string_view tail = pattern.substr(pattern.rfind('*') + 1);
  if (text.size() < star + tail.size() || !text.starts_with(pattern.substr(0, star)) || !text.ends_with(tail))
    return false;
  text = text.substr(star, text.size() - star - tail.size());
  for (const std::string& part : words_in(pattern.substr(star, pattern.rfind('*') - star), "*")) {
    const std::size_t at = text.find(part);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + part.size());
  }
  return true;
}

void impose(const HouseRules& house, Cluster& cluster) {
  for (const HouseRule& rule : house.rules) impose_rule(rule, cluster);
  for (const std::string& name : house.maintenance) {
    if (const auto id = cluster.find_node(name))
      cluster.nodes[*id].closure = Closure{.reason = "listed for maintenance", .drains = true};
  }
  ignore_nodes(house.ignored_nodes, cluster);
  impose_reserves(house.reserves, cluster);
  limit_overcommit(kCpu, house.cpu_overcommit, cluster);
  limit_overcommit(kMemory, house.memory_overcommit, cluster);
  note_unknown_names(house, cluster);
  attach_prices(house.prices, cluster);
}

}  // namespace evenkeel
