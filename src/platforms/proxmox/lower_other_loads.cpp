#include <algorithm>
#include <cmath>

#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

/// Pressure is counted in hundredths of a percent.
constexpr Amount kAllTheTime = 10'000;

/// Shares each node's `total` among its guests by `weight`, so that it follows them when they move.
/// With no `total`, the weights themselves are the loads.
void apportion(Lowering& lowering, ResourceId resource, const std::function<double(WorkloadId)>& weight,
               const std::function<double(const std::string&)>& total) {
  std::map<std::string, double> sums;
  for (const WorkloadId id : lowering.guests.ids()) sums[lowering.guests[id]->node] += weight(id);
  for (const WorkloadId id : lowering.guests.ids()) {
    const std::string& node = lowering.guests[id]->node;
    if (weight(id) <= 0) continue;
    const double amount = total ? total(node) * weight(id) / sums[node] : weight(id);
    lowering.profile(id).requests.push_back(
        {resource, std::llround(std::min(amount, static_cast<double>(kLargestAmount)))});
  }
}

Amount local_sum(const Records& records, const std::string& node, Amount StorageRecord::* figure) {
  Amount sum = 0;
  for (const auto& [name, nodes] : records.storages) {
    const auto own = nodes.find(node);
    if (own != nodes.end() && own->second.holds_guests && !own->second.shared) sum += own->second.*figure;
  }
  return sum;
}

void lower_disk(Lowering& lowering) {
  const Records& records = lowering.records;
  if (records.storages.empty()) return;
  if (!records.live) lowering.cluster.gaps.emplace_back("which disks are local (all count as local)");
  const ResourceId disk = lowering.add_resource({"disk", Unit::kBytes, Fit::kNever}, [&](const Node& node) {
    return local_sum(records, node.name, &StorageRecord::size);
  });
  const auto local_size = [&](WorkloadId id) {
    const GuestDetails* details = lowering.details(id);
    if (details == nullptr) return static_cast<double>(lowering.guests[id]->disk);
    double size = 0;
    for (const Volume& volume : details->volumes) {
      const StorageRecord* storage = lowering.storage(volume.storage, lowering.guests[id]->node);
      if (storage != nullptr && !storage->shared && !volume.iso) size += static_cast<double>(volume.size);
    }
    return size;
  };
  std::function<double(const std::string&)> used;
  if (!lowering.interest.configured_sizes) {
    used = [&](const std::string& node) {
      return static_cast<double>(local_sum(records, node, &StorageRecord::used));
    };
  }
  apportion(lowering, disk, local_size, used);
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
  if (lowering.interest.in_disk()) lower_disk(lowering);
  if (!lowering.interest.in_pressure()) return;
  if (lowering.records.pressures.empty()) {
    lowering.cluster.gaps.emplace_back("pressure, which needs a live cluster with Proxmox VE 9");
  }
  for (std::size_t kind = 0; kind < kPressures.size(); ++kind) lower_pressure(lowering, kind);
}

}  // namespace evenkeel::proxmox
