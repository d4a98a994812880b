#pragma once

#include <functional>
#include <map>
#include <string>

#include "platforms/proxmox/lower.h"

namespace evenkeel::proxmox {

/// The model while it is being built. Each guest has a profile of its own, with the same position.
struct Lowering {
  const Records& records;
  const Interest& interest;
  Cluster cluster;
  Table<WorkloadId, const GuestRecord*> guests;
  std::map<std::string, FilterId> filter_ids;

  [[nodiscard]] Profile& profile(WorkloadId id) { return cluster.profiles[cluster.workloads[id].profile]; }
  [[nodiscard]] const GuestDetails* details(WorkloadId id) const;
  /// Null for a storage that the node does not have.
  [[nodiscard]] const StorageRecord* storage(const std::string& name, const std::string& node) const;
  /// Shares one filter among all that give the same words.
  FilterId filter(FilterKind kind, const std::string& words, const std::function<bool(const Node&)>& passes);
  void confine(WorkloadId id, const std::string& words, const std::function<bool(const Node&)>& passes);
  void protect(WorkloadId id, ProtectionKind kind, std::string words);
  ResourceId add_resource(Resource resource, const std::function<Amount(const Node&)>& capacity);
};

void lower_tags(Lowering& lowering);
void lower_ha(Lowering& lowering);
/// Processors, devices and bridges.
void lower_hardware(Lowering& lowering);
void lower_storage(Lowering& lowering);
/// Disk and pressure, if the plan is to balance them.
void lower_other_loads(Lowering& lowering);

}  // namespace evenkeel::proxmox
