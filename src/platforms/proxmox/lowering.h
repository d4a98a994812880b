#pragma once

#include <functional>
#include <map>
#include <string>

#include "platforms/proxmox/lower.h"

/// The state and the steps behind lower(). Only the files that lower Proxmox VE records use this header.
namespace evenkeel::proxmox {

/// How full one local storage is on each node is the resource `storage/NAME`.
inline constexpr std::string_view kStoragePrefix = "storage/";

/// The model while it is being built. Each guest has a profile of its own, whose id equals the guest's.
struct Lowering {
  const Records& records;
  const Interest& interest;
  Cluster cluster;
  Table<WorkloadId, const GuestRecord*> guests;
  std::map<std::string, FilterId> filter_ids;
  /// The bytes of disk that a move would copy, once lower_storage() has run.
  std::map<WorkloadId, Amount> disk_to_copy;

  [[nodiscard]] Profile& profile(WorkloadId id) { return cluster.profiles[cluster.workloads[id].profile]; }
  /// Returns null for a guest whose configuration has not been read.
  [[nodiscard]] const GuestDetails* details(WorkloadId id) const;
  /// Returns null for a storage that the node does not have.
  [[nodiscard]] const StorageRecord* storage(const std::string& name, const std::string& node) const;
  /// Returns the filter with these words. If it is new, it allows the nodes for which `passes` is true.
  FilterId filter(FilterKind kind, const std::string& words, const std::function<bool(const Node&)>& passes);
  /// Keeps a guest to the nodes for which `passes` is true, as a need of hardware.
  void confine(WorkloadId id, const std::string& words, const std::function<bool(const Node&)>& passes);
  void protect(WorkloadId id, ProtectionKind kind, std::string words);
  ResourceId add_resource(Resource resource, const std::function<Amount(const Node&)>& capacity);
};

/// Corrects the measured memory of nodes and guests for the ZFS cache and for balloon drivers.
void lower_memory(Lowering& lowering);
/// Keeps guests where their backup jobs will find them.
void lower_backups(Lowering& lowering);
/// Adds the groups, pins and exclusions that ProxLB's tags ask for.
void lower_tags(Lowering& lowering);
void lower_ha(Lowering& lowering);
/// Counts the guests that are being started at their configured size. It comes before any rule is added.
void lower_starts(Lowering& lowering);
/// Adds what becomes of each guest when its node fails. It comes after all filters have been added.
void lower_failover(Lowering& lowering);
/// Adds what guests need of a node's processors, version, devices and bridges.
void lower_hardware(Lowering& lowering);
void lower_storage(Lowering& lowering);
/// Estimates what each guest's move would take. It needs the results of lower_memory() and lower_storage().
void lower_move_costs(Lowering& lowering);
/// Adds disk use and pressure as resources, if the plan is to balance them.
void lower_other_loads(Lowering& lowering);

}  // namespace evenkeel::proxmox
