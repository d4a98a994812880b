#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

/// What Proxmox VE itself is documented to need.
constexpr Amount kHostMemory = Amount{2} << 30;
/// By default ZFS does not shrink its cache below this part of the memory.
constexpr Amount kSmallestCacheDivisor = 32;

/// The host may hold more for a VM than its balloon driver reports, up to its configured size, and a
/// migration copies all of that. So what a node uses beyond its guests' sum is shared out among such VMs, by
/// how much each could be holding. Returns how much of `excess` they have taken.
Amount charge_to_guests(Lowering& lowering, const std::vector<WorkloadId>& guests, Amount excess) {
  const auto unreported = [&](WorkloadId id) {
    const GuestRecord& guest = *lowering.guests[id];
    return static_cast<double>(std::max<Amount>(0, guest.memory - guest.use.value_or(Use{}).memory));
  };
  double most = 0;
  for (const WorkloadId id : guests) most += unreported(id);
  if (excess <= 0 || most <= 0) return 0;
  Amount taken = 0;
  for (const WorkloadId id : guests) {
    const Amount share = std::llround(unreported(id) * std::min(1.0, static_cast<double>(excess) / most));
    if (auto& measured = lowering.cluster.workloads[id].measured) measured->at(index(kMemory)) += share;
    taken += share;
  }
  return taken;
}

bool has_zfs(const Records& records, const std::string& node) {
  return std::ranges::any_of(records.storages, [&](const auto& entry) {
    const StorageRecord* own = records.storage(entry.first, node);
    return own != nullptr && own->type == "zfspool";
  });
}

}  // namespace

void lower_memory(Lowering& lowering) {
  Cluster& cluster = lowering.cluster;
  Table<NodeId, std::vector<WorkloadId>> ballooned(cluster.nodes.size());
  for (const WorkloadId id : lowering.guests.ids()) {
    const Workload& workload = cluster.workloads[id];
    if (workload.node && workload.measured && lowering.guests[id]->reports_own_view)
      ballooned[*workload.node].push_back(id);
  }
  std::vector<std::string> with_cache;
  std::vector<std::string> with_unknown_cache;
  for (const NodeId id : cluster.nodes.ids()) {
    Node& node = cluster.nodes[id];
    if (!node.own_use) continue;
    const NodeRecord& record = lowering.records.nodes.at(node.name);
    Amount& own = node.own_use->at(index(kMemory));
    // The cache gives way to guests. Its figure is a minute old, so no more is taken off than the host has.
    const Amount yielding =
        std::min(own, record.zfs_cache.value_or(0) - record.memory / kSmallestCacheDivisor);
    if (yielding > 0) {
      own -= yielding;
      with_cache.push_back(node.name);
    }
    own -= charge_to_guests(lowering, ballooned[id], own - kHostMemory);
    if (!record.zfs_cache && own > kHostMemory + record.memory / 10 && has_zfs(lowering.records, node.name))
      with_unknown_cache.push_back(node.name);
  }
  if (!with_cache.empty())
    cluster.notes.push_back(
        fmt::format("The ZFS cache of {} gives way to guests, so it counts as free.", some_of(with_cache)));
  if (!with_unknown_cache.empty()) {
    cluster.notes.push_back(
        fmt::format("Much of the memory in use on {} is no guest's, and may be the ZFS cache. Only a live "
                    "cluster of version 9 "
                    "gives its size, so it counts as load. --usage requests leaves it out of the balance.",
                    some_of(with_unknown_cache)));
  }
}

}  // namespace evenkeel::proxmox
