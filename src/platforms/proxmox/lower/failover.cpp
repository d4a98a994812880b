// What becomes of guests when their node fails, and of those that are being started.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

/// How the filters begin that bind a migration, but not a start from cold. One that is missing here only
/// makes the answer more careful.
constexpr auto kOnlyForMigrations = std::to_array<std::string_view>(
    {"CPU type host", "CPU type max", "need for Proxmox VE", "need for a backup", "replication "});

bool allows_no_node(const Node& /*node*/) { return false; }

bool is_managed(const Lowering& lowering, WorkloadId id) {
  const Records& records = lowering.records;
  if (records.live) return records.ha.guests.contains(number_in(lowering.cluster.workloads[id].name));
  const std::string& state = lowering.guests[id]->ha_state;
  return !state.empty() && state != "ignored";
}

void add_failover_disks(Lowering& lowering, WorkloadId id, const GuestDetails& details, Failover& failover) {
  const std::string& home = lowering.guests[id]->node;
  const auto replicas = lowering.records.replicas.find(number_in(lowering.cluster.workloads[id].name));
  for (const Volume& volume : details.volumes) {
    const StorageRecord* own = lowering.storage(volume.storage, home);
    const bool is_needed = volume.kind != VolumeKind::kCloudInit && volume.kind != VolumeKind::kSavedState;
    if (own == nullptr || own->shared || !is_needed) continue;
    if (replicas == lowering.records.replicas.end() || own->type != "zfspool" || !volume.replicates) {
      failover.filters.push_back(
          lowering.filter(FilterKind::kHardware,
                          fmt::format("{} on local storage {}", volume.iso ? "ISO" : "disk", volume.storage),
                          allows_no_node));
      continue;
    }
    // After a migration the job runs the other way, so the present node then has a replica.
    std::set<std::string> nodes = replicas->second;
    nodes.insert(home);
    failover.filters.push_back(lowering.filter(
        FilterKind::kHardware, "disks, which only " + some_of({nodes.begin(), nodes.end()}, 32) + " have",
        [&](const Node& node) { return nodes.contains(node.name); }));
  }
}

void add_failover_devices(Lowering& lowering, const GuestDetails& details, Failover& failover) {
  for (const std::string& tie : details.ties)
    failover.filters.push_back(lowering.filter(FilterKind::kHardware, "hardware: it " + tie, allows_no_node));
  for (const std::string& name : details.mappings) {
    const auto mapping = lowering.records.mappings.find(name);
    if (mapping == lowering.records.mappings.end()) {
      failover.examined = false;
      continue;
    }
    failover.filters.push_back(
        lowering.filter(FilterKind::kHardware, "mapping " + name,
                        [&](const Node& node) { return mapping->second.nodes.contains(node.name); }));
  }
}

/// HA ranks a rule's priorities among the nodes that are up and not in maintenance, and takes the best.
void add_failover_rule(Lowering& lowering, const HaNodes& rule, Failover& failover) {
  const HaRecords& ha = lowering.records.ha;
  const auto priority = [&](const Node& node) -> std::optional<std::int64_t> {
    const bool is_usable = node.power == Power::kOn && (!node.closure || node.closure->ours) &&
                           !ha.in_our_maintenance.contains(node.name);
    if (!is_usable || rule.priorities.contains(node.name) == rule.avoids) return std::nullopt;
    return rule.avoids ? 0 : rule.priorities.at(node.name);
  };
  if (rule.strict) {
    failover.filters.push_back(lowering.filter(FilterKind::kPlacement, rule.words, [&](const Node& node) {
      return rule.priorities.contains(node.name) != rule.avoids;
    }));
  }
  std::set<std::int64_t, std::greater<>> priorities;
  for (const Node& node : lowering.cluster.nodes) {
    if (const auto own = priority(node)) priorities.insert(*own);
  }
  for (const std::int64_t wanted : priorities) {
    failover.ranks.push_back(lowering.filter(FilterKind::kPlacement,
                                             fmt::format("{}, at priority {}", rule.words, wanted),
                                             [&](const Node& node) { return priority(node) == wanted; }));
  }
}

/// HA does not look for disks or devices when it chooses a node, so only a rule keeps it from one that lacks
/// them. Returns whether it could choose such a node, although another would do.
bool may_go_astray(const Cluster& cluster, NodeId home, const Failover& failover) {
  const auto is_other = [&](NodeId id) { return id != home && cluster.nodes[id].power == Power::kOn; };
  const auto rank = std::ranges::find_if(failover.ranks, [&](FilterId filter) {
    return std::ranges::any_of(
        cluster.nodes.ids(), [&](NodeId id) { return is_other(id) && cluster.filters[filter].allowed[id]; });
  });
  std::set<bool> outcomes;
  for (const NodeId id : cluster.nodes.ids()) {
    if (!is_other(id) || (rank != failover.ranks.end() && !cluster.filters[*rank].allowed[id])) continue;
    outcomes.insert(std::ranges::all_of(failover.filters,
                                        [&](FilterId own) { return cluster.filters[own].allowed[id]; }));
  }
  return outcomes.size() > 1;
}

Failover failover_of(Lowering& lowering, WorkloadId id) {
  const GuestDetails* details = lowering.details(id);
  Failover failover{.examined = details != nullptr && !details->unreadable};
  if (details != nullptr) {
    add_failover_disks(lowering, id, *details, failover);
    add_failover_devices(lowering, *details, failover);
  }
  for (const FilterId own : lowering.profile(id).filters) {
    const Filter& filter = lowering.cluster.filters[own];
    const auto begins = [&](std::string_view words) { return filter.words.starts_with(words); };
    if (filter.kind == FilterKind::kHardware && std::ranges::none_of(kOnlyForMigrations, begins))
      failover.filters.push_back(own);
  }
  const auto& guests = lowering.records.ha.guests;
  const auto managed = guests.find(number_in(lowering.cluster.workloads[id].name));
  if (managed == guests.end()) return failover;
  if (const std::optional<HaNodes>& rule = managed->second.nodes)
    add_failover_rule(lowering, *rule, failover);
  return failover;
}

}  // namespace

void lower_failover(Lowering& lowering) {
  Cluster& cluster = lowering.cluster;
  const auto ids = lowering.guests.ids();
  const bool has_ha = std::ranges::any_of(ids, [&](WorkloadId id) { return is_managed(lowering, id); });
  std::vector<std::string> astray;
  for (const WorkloadId id : ids) {
    const std::optional<NodeId> home = cluster.workloads[id].node;
    if (!home || lowering.profile(id).dormant) continue;
    Failover failover = failover_of(lowering, id);
    if (!is_managed(lowering, id)) {
      failover.unmanaged = "HA does not manage it";
      // Where HA is not used at all, the room can only be meant for starting guests by hand.
      failover.needs_room = !has_ha;
    } else if (lowering.records.ha.disarmed) {
      failover.unmanaged = "HA is disarmed";
    } else if (lowering.interest.survives && may_go_astray(cluster, *home, failover)) {
      astray.push_back(cluster.title(id));
    }
    lowering.profile(id).failover.emplace(std::move(failover));
  }
  // The spare votes leave out one that is kept in reserve.
  if (const auto spare = lowering.records.spare_votes) cluster.failover_votes = *spare + 1;
  if (astray.empty()) return;
  cluster.notes.push_back(
      fmt::format("After a failure HA may send {} to a node that lacks its disks or devices. A strict HA "
                  "rule prevents that.",
                  some_of(astray)));
}

void lower_starts(Lowering& lowering) {
  for (const std::string& name : lowering.records.starting) {
    const auto id = lowering.cluster.find_workload(name);
    if (!id) continue;
    const GuestRecord& guest = *lowering.guests[*id];
    Profile& profile = lowering.profile(*id);
    if (profile.dormant) profile.requests = {{kCpu, guest.millicores}, {kMemory, guest.memory}};
    profile.dormant = false;
    std::optional<Reading>& measured = lowering.cluster.workloads[*id].measured;
    const Reading present = measured.value_or(Reading{});
    measured = Reading{present[index(kCpu)], std::max(present[index(kMemory)], guest.memory)};
  }
}

}  // namespace evenkeel::proxmox
