#include "platforms/proxmox/disks.h"

#include <algorithm>
#include <set>

namespace evenkeel::proxmox {
namespace {

/// Returns whether a volume can be exported from one type of storage and imported on another. Only a plain
/// image can change its type, and ZFS has a format of its own.
bool can_be_exported(const Volume& volume, const StorageRecord& from, const StorageRecord& to,
                     bool snapshots) {
  if (from.type == to.type) return true;
  const auto takes_raw = [](const StorageRecord& storage) {
    return storage.type == "dir" || storage.type.starts_with("lvm");
  };
  return takes_raw(from) && takes_raw(to) && !snapshots && !volume.qcow2 &&
         volume.id.find("subvol") == std::string::npos;
}

}  // namespace

bool can_be_copied(const StorageRecord& storage) {
  const std::string& type = storage.type;
  return type == "dir" || type == "btrfs" || type == "zfspool" || type == "lvm" || type == "lvmthin";
}

std::vector<std::string> target_storages(const Records& records, const StorageRules& rules,
                                         const std::string& guest, const std::string& storage) {
  std::vector<std::string> found{storage};
  const GuestRecord& record = records.guests.at(guest);
  const GuestDetails& details = records.guest_details.at(guest);
  const StorageRecord* from = records.storage(storage, record.node);
  // HA drops a request's options, and replication needs the same storage on both nodes.
  const bool keeps_name =
      records.ha.guests.contains(number_in(guest)) || records.replication_jobs.contains(number_in(guest));
  if (from == nullptr || from->shared || keeps_name) return found;
  for (const auto& [source, target] : rules.map) {
    const auto hosts = records.storages.find(target);
    if (source != storage || hosts == records.storages.end() || hosts->second.empty()) continue;
    const StorageRecord& to = hosts->second.begin()->second;
    const auto can_go = [&](const Volume& volume) {
      return volume.storage != storage || (volume.kind == VolumeKind::kAttached && record.running()) ||
             can_be_exported(volume, *from, to, details.has_snapshots);
    };
    const bool holds_it = record.container ? to.holds_containers : to.holds_vms;
    if (!to.shared && holds_it && can_be_copied(to) && std::ranges::all_of(details.volumes, can_go))
      found.push_back(target);
  }
  return found;
}

std::string first_available(const Records& records, const std::vector<std::string>& storages,
                            const std::string& node) {
  const auto found = std::ranges::find_if(storages, [&](const std::string& name) {
    const StorageRecord* there = records.storage(name, node);
    return there != nullptr && there->available;
  });
  return found == storages.end() ? "" : *found;
}

std::vector<std::string> linked_storages(const StorageRules& rules, const std::string& storage) {
  std::set<std::string> linked{storage};
  for (std::size_t before = 0; before != linked.size();) {
    before = linked.size();
    for (const auto& [source, target] : rules.map) {
      if (linked.contains(source) || linked.contains(target)) linked.insert({source, target});
    }
  }
  return {linked.begin(), linked.end()};
}

}  // namespace evenkeel::proxmox
