#include <algorithm>
#include <cmath>

#include "platforms/proxmox/disks.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

/// Pressure is counted in hundredths of a percent.
constexpr Amount kAllTheTime = 10'000;

/// Shares each node's `total` among its guests by `weight`, so that it follows them when they move.
void apportion(Lowering& lowering, ResourceId resource, const std::function<double(WorkloadId)>& weight,
               const std::function<double(const std::string&)>& total) {
  std::map<std::string, double> sums;
  for (const WorkloadId id : lowering.guests.ids()) sums[lowering.guests[id]->node] += weight(id);
  for (const WorkloadId id : lowering.guests.ids()) {
    const std::string& node = lowering.guests[id]->node;
    if (weight(id) <= 0) continue;
    const double amount = total(node) * weight(id) / sums[node];
    lowering.profile(id).requests.push_back(
        {resource, std::llround(std::min(amount, static_cast<double>(kLargestAmount)))});
  }
}

Amount local_sum(const Records& records, const std::vector<std::string>& storages, const std::string& node,
                 Amount StorageRecord::* figure) {
  Amount sum = 0;
  for (const std::string& name : storages) {
    const StorageRecord* own = records.storage(name, node);
    if (own != nullptr && own->holds_guests && !own->shared) sum += own->*figure;
  }
  return sum;
}

/// Adds how full these storages are on each node, taken together, as one resource.
void lower_fullness(Lowering& lowering, const std::string& name, const std::vector<std::string>& storages) {
  const Records& records = lowering.records;
  const auto local_size = [&](WorkloadId id) {
    const GuestDetails* details = lowering.details(id);
    if (details == nullptr) return static_cast<double>(lowering.guests[id]->disk);
    double size = 0;
    for (const Volume& volume : details->volumes) {
      const StorageRecord* storage = lowering.storage(volume.storage, lowering.guests[id]->node);
      if (storage != nullptr && !storage->shared && !volume.iso &&
          std::ranges::count(storages, volume.storage) > 0)
        size += static_cast<double>(volume.size);
    }
    return size;
  };
  std::map<std::string, double> configured;
  for (const WorkloadId id : lowering.guests.ids()) configured[lowering.guests[id]->node] += local_size(id);
  const auto used = [&](const std::string& node) {
    return static_cast<double>(local_sum(records, storages, node, &StorageRecord::used));
  };
  // What a storage holds beyond its guests' disks does not move with them, so it makes the storage smaller.
  const ResourceId resource = lowering.add_resource({name, Unit::kBytes, Fit::kNever}, [&](const Node& node) {
    const Amount other = std::llround(std::max(0.0, used(node.name) - configured[node.name]));
    return local_sum(records, storages, node.name, &StorageRecord::size) - other;
  });
  apportion(lowering, resource, local_size, [&](const std::string& node) {
    return lowering.interest.configured_sizes ? configured[node] : std::min(configured[node], used(node));
  });
}

void lower_disks(Lowering& lowering) {
  const Records& records = lowering.records;
  if (records.storages.empty()) return;
  std::vector<std::string> local;
  for (const auto& [name, nodes] : records.storages) {
    const auto is_local = [](const auto& entry) { return entry.second.holds_guests && !entry.second.shared; };
    if (std::ranges::any_of(nodes, is_local)) local.push_back(name);
  }
  lower_fullness(lowering, "disk", local);
  if (!records.live) {
    lowering.cluster.gaps.emplace_back("which disks are local (all count as local)");
    return;
  }
  for (const std::string& name : local)
    lower_fullness(lowering, std::string(kStoragePrefix) + name,
                   linked_storages(lowering.interest.storage, name));
}

void lower_pressure(Lowering& lowering, std::size_t kind) {
  const auto pressure_of = [&](const std::string& subject, const std::optional<Heat>& heat) {
    const auto found = lowering.records.pressures.find(subject);
    if (found == lowering.records.pressures.end()) return 0.0;
    const Pressure& own = found->second.at(kind);
    if (!heat || (own.full >= heat->full && own.some >= heat->some)) return own.some;
    return own.peak >= heat->peak ? own.peak : 0;
  };
  const ResourceId resource = lowering.add_resource(
      {std::string(kPressures.at(kind)) + "-pressure", Unit::kCount, Fit::kNever},
      [&](const Node& node) { return lowering.records.pressures.contains(node.name) ? kAllTheTime : 0; });
  apportion(
      lowering, resource,
      [&](WorkloadId id) {
        return pressure_of(lowering.cluster.workloads[id].name, lowering.interest.hot_guest);
      },
      [&](const std::string& node) {
        return pressure_of(node, lowering.interest.hot_node) * kAllTheTime / 100;
      });
}

}  // namespace

void lower_other_loads(Lowering& lowering) {
  if (lowering.interest.in_disk()) lower_disks(lowering);
  if (!lowering.interest.in_pressure()) return;
  if (lowering.records.pressures.empty()) {
    lowering.cluster.gaps.emplace_back("pressure, which needs a live cluster with Proxmox VE 9");
  }
  for (std::size_t kind = 0; kind < kPressures.size(); ++kind) lower_pressure(lowering, kind);
}

}  // namespace evenkeel::proxmox
