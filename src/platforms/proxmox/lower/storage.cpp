#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/load_metric.h"
#include "platforms/proxmox/disks.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

/// Says why a volume on local storage cannot be copied. The text is empty if it can. `mirrored` means that it
/// is copied while its VM runs.
std::string_view obstacle_to(const Volume& volume, const StorageRecord& storage, bool snapshots,
                             bool mirrored) {
  if (volume.iso)
    return snapshots ? "has an ISO on local storage, now or in a snapshot" : "has an ISO on local storage";
  if (volume.linked_clone) return "is a linked clone on local storage";
  if (!can_be_copied(storage)) return "has a local disk of a type that cannot be copied";
  if (!snapshots || volume.kind == VolumeKind::kCloudInit || volume.kind == VolumeKind::kSavedState)
    return {};
  const bool keeps_snapshots = storage.type == "zfspool" || storage.type == "btrfs" || volume.qcow2;
  return mirrored || !keeps_snapshots ? "has snapshots on a local disk" : "";
}

/// What a guest's replication jobs mean for its moves.
struct Replicas {
  bool has_job = false;
  /// Each node that it may go to is kept up to date.
  bool current = true;
  std::vector<std::string> nodes;
};

Replicas replicas_of(const Records& records, std::int64_t guest) {
  const auto jobs = records.replication_jobs.find(guest);
  if (jobs == records.replication_jobs.end()) return {};
  Replicas replicas{.has_job = true};
  for (const auto& [node, state] : jobs->second) {
    if (state != Replication::kBeingRemoved) replicas.nodes.push_back(node);
    if (state == Replication::kDisabled) replicas.current = false;
  }
  return replicas;
}

/// Adds the rules for one guest's volumes, and returns the bytes that a move would copy from each storage.
std::map<std::string, Amount> lower_volumes(Lowering& lowering, WorkloadId id, const GuestDetails& details) {
  const GuestRecord& guest = *lowering.guests[id];
  const std::string& name = lowering.cluster.workloads[id].name;
  const Replicas replicas = replicas_of(lowering.records, number_in(name));
  const bool live = guest.running() && !guest.container;
  // Proxmox VE takes a running VM only to a job's target, even if the job is disabled.
  bool follows_jobs = replicas.has_job && live;
  std::map<std::string, Amount> copied;
  std::map<std::string, Amount> at_most;
  for (const Volume& volume : details.volumes) {
    const StorageRecord* own = lowering.storage(volume.storage, guest.node);
    if (own == nullptr) {
      lowering.protect(id, ProtectionKind::kUnjudged, "has a disk on a storage that its node does not list");
      continue;
    }
    const auto targets = target_storages(lowering.records, lowering.interest.storage, name, volume.storage);
    lowering.confine(id, "need for storage " + join(targets, " or "), [&](const Node& host) {
      return !first_available(lowering.records, targets, host.name).empty();
    });
    if (own->shared) continue;
    const bool replicated = replicas.has_job && volume.replicates && own->type == "zfspool";
    follows_jobs = follows_jobs || replicated;
    std::string_view why = obstacle_to(volume, *own, details.has_snapshots, live && !replicated);
    if (why.empty() && volume.owner != 0 && volume.owner != number_in(name))
      why = "has a local disk of another guest";
    if (!why.empty()) lowering.protect(id, ProtectionKind::kNever, std::string(why));
    if ((replicated && replicas.current) || volume.kind == VolumeKind::kCloudInit || volume.iso) continue;
    lowering.protect(id, ProtectionKind::kLocalStorage, "has a local disk to copy");
    copied[volume.storage] = std::min(kLargestAmount, copied[volume.storage] + volume.size);
    // Of a volume without a size, it is known only that it is part of what its storage holds.
    if (volume.size == 0) at_most[volume.storage] = std::max<Amount>(1, own->used);
  }
  for (const auto& [storage, size] : at_most) copied[storage] = std::max(copied[storage], size);
  if (follows_jobs) {
    const std::string words =
        replicas.nodes.empty()
            ? "replication job that is being removed from " + guest.node
            : fmt::format("replication between {} and {}", guest.node, join(replicas.nodes, ", "));
    lowering.confine(id, words, [&](const Node& host) {
      return host.name == guest.node || std::ranges::count(replicas.nodes, host.name) > 0;
    });
  }
  return copied;
}

/// The disks that compete for room, since the map may send them to one storage.
struct Competitors {
  std::map<WorkloadId, Amount> sizes;
  /// Each list holds the storages that some of the disks may go to, the best first.
  std::set<std::vector<std::string>> targets;
};

/// Returns the least room on any storage that these disks would go to on the node.
Amount room_for(const Lowering& lowering, const Competitors& disks, const std::string& node) {
  std::optional<Amount> least;
  for (const std::vector<std::string>& targets : disks.targets) {
    const StorageRecord* storage = lowering.storage(first_available(lowering.records, targets, node), node);
    if (storage == nullptr) continue;
    const Amount room =
        storage->size - storage->used - amount_within(lowering.interest.storage.margin, storage->size);
    least = std::min(least.value_or(room), room);
  }
  return std::max<Amount>(0, least.value_or(0));
}

}  // namespace

void lower_storage(Lowering& lowering) {
  const StorageRules& rules = lowering.interest.storage;
  std::map<std::string, Competitors> groups;
  for (const WorkloadId id : lowering.guests.ids()) {
    const GuestDetails* details = lowering.details(id);
    if (details == nullptr) continue;
    for (const auto& [storage, size] : lower_volumes(lowering, id, *details)) {
      Competitors& disks = groups[join(linked_storages(rules, storage), " or ")];
      disks.sizes[id] = std::min(kLargestAmount, disks.sizes[id] + size);
      disks.targets.insert(
          target_storages(lowering.records, rules, lowering.cluster.workloads[id].name, storage));
      lowering.disk_to_copy[id] = std::min(kLargestAmount, lowering.disk_to_copy[id] + size);
    }
  }
  for (const auto& group : groups) {
    const Competitors& disks = group.second;
    // Only the disks of guests whose details were read count as load, so a node's capacity is their size plus
    // its room.
    std::map<std::string, Amount> known;
    for (const auto& [id, size] : disks.sizes) known[lowering.guests[id]->node] += size;
    const std::string name =
        fmt::format("room on storage {}{}", group.first, rules.margin > 0 ? " within --storage-margin" : "");
    const ResourceId room = lowering.add_resource({name, Unit::kBytes}, [&](const Node& host) {
      return known[host.name] + room_for(lowering, disks, host.name);
    });
    for (const auto& [id, size] : disks.sizes) lowering.profile(id).requests.push_back({room, size});
  }
}

}  // namespace evenkeel::proxmox
