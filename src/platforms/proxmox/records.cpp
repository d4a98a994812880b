#include "platforms/proxmox/records.h"

#include <charconv>

namespace evenkeel::proxmox {

const StorageRecord* Records::storage(const std::string& storage_name, const std::string& node) const {
  const auto hosts = storages.find(storage_name);
  if (hosts == storages.end()) return nullptr;
  const auto found = hosts->second.find(node);
  return found == hosts->second.end() ? nullptr : &found->second;
}

std::int64_t number_in(std::string_view id) {
  id.remove_prefix(id.find_last_of("/:") + 1);
  std::int64_t number = 0;
  // Unlike parse_number(), this accepts text after the digits.
  std::from_chars(id.begin(), id.end(), number);
  return number;
}

}  // namespace evenkeel::proxmox
