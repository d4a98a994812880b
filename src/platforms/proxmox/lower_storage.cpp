#include <algorithm>

#include "base/text.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

/// Says why a volume on local storage cannot be copied. The text is empty if it can.
std::string_view obstacle_to(const Volume& volume, const StorageRecord& storage, bool snapshots, bool live) {
  constexpr std::array<std::string_view, 5> kCopied{"dir", "btrfs", "zfspool", "lvm", "lvmthin"};
  if (volume.iso) return "has an ISO on local storage";
  if (volume.linked_clone) return "is a linked clone on local storage";
  if (std::ranges::count(kCopied, storage.type) == 0)
    return "has a local disk of a type that cannot be copied";
  const bool keeps_snapshots = storage.type == "zfspool" || storage.type == "btrfs" || volume.qcow2;
  return snapshots && (live || !keeps_snapshots) ? "has snapshots on a local disk" : "";
}

/// Adds the rules for one guest's volumes, and returns the bytes that a move would copy to each storage.
std::map<std::string, Amount> lower_volumes(Lowering& lowering, WorkloadId id, const GuestDetails& details) {
  const GuestRecord& guest = *lowering.guests[id];
  const auto replicas = lowering.records.replicas.find(number_in(lowering.cluster.workloads[id].name));
  const bool replicated = replicas != lowering.records.replicas.end();
  const bool live = guest.running() && !guest.container && !replicated;
  std::map<std::string, Amount> copied;
  for (const Volume& volume : details.volumes) {
    const StorageRecord* own = lowering.storage(volume.storage, guest.node);
    if (own == nullptr) {
      lowering.protect(id, ProtectionKind::kUnjudged, "has a disk on a storage that its node does not list");
      continue;
    }
    lowering.confine(id, "need for storage " + volume.storage, [&](const Node& host) {
      const StorageRecord* there = lowering.storage(volume.storage, host.name);
      return there != nullptr && there->available;
    });
    if (own->shared) continue;
    if (const std::string_view why = obstacle_to(volume, *own, details.has_snapshots, live); !why.empty()) {
      lowering.protect(id, ProtectionKind::kNever, std::string(why));
    }
    const bool has_replica = replicated && own->type == "zfspool";
    if (has_replica) {
      const std::set<std::string>& nodes = replicas->second;
      lowering.confine(
          id, "replication between " + guest.node + " and " + some_of({nodes.begin(), nodes.end()}, 32),
          [&](const Node& host) { return nodes.contains(host.name) || host.name == guest.node; });
    } else if (volume.size > 0) {
      lowering.protect(id, ProtectionKind::kLocalStorage, "has a local disk to copy");
      copied[volume.storage] = std::min(kLargestAmount, copied[volume.storage] + volume.size);
    }
  }
  return copied;
}

}  // namespace

void lower_storage(Lowering& lowering) {
  std::map<std::string, std::vector<std::pair<WorkloadId, Amount>>> users;
  for (const WorkloadId id : lowering.guests.ids()) {
    const GuestDetails* details = lowering.details(id);
    if (details == nullptr) continue;
    for (const auto& [storage, size] : lower_volumes(lowering, id, *details))
      users[storage].emplace_back(id, size);
  }
  for (const auto& entry : users) {
    // Only the disks of guests whose details were read count as load, so a node's capacity is their size plus
    // its free space.
    std::map<std::string, Amount> known;
    for (const auto& [id, size] : entry.second) known[lowering.guests[id]->node] += size;
    const ResourceId room =
        lowering.add_resource({"room on storage " + entry.first, Unit::kBytes}, [&](const Node& host) {
          const StorageRecord* storage = lowering.storage(entry.first, host.name);
          return known[host.name] + (storage == nullptr ? 0 : storage->size - storage->used);
        });
    for (const auto& [id, size] : entry.second) lowering.profile(id).requests.push_back({room, size});
  }
}

}  // namespace evenkeel::proxmox
