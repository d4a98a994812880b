#pragma once

#include <string>
#include <vector>

#include "platforms/proxmox/records.h"
#include "platforms/proxmox/settings.h"

/// Where a migration can take a guest's local disks. The plan and the request both ask here, so that a disk
/// goes to the storage on which its room was counted.
namespace evenkeel::proxmox {

/// Returns whether a migration can copy volumes from and to a storage of this type.
[[nodiscard]] bool can_be_copied(const StorageRecord& storage);

/// Returns `storage`, followed by those that the map offers for it and that can take this guest's volumes.
/// The guest's details must have been read.
[[nodiscard]] std::vector<std::string> target_storages(const Records& records, const StorageRules& rules,
                                                       const std::string& guest, const std::string& storage);

/// Returns the first of `storages` that is available on the node, or an empty text.
[[nodiscard]] std::string first_available(const Records& records, const std::vector<std::string>& storages,
                                          const std::string& node);

/// Returns `storage` and all that the map links with it, directly or not, in order of name.
[[nodiscard]] std::vector<std::string> linked_storages(const StorageRules& rules, const std::string& storage);

}  // namespace evenkeel::proxmox
