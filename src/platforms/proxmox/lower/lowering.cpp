#include "platforms/proxmox/lowering.h"

#include <algorithm>

namespace evenkeel::proxmox {

bool Interest::in_disk() const {
  return std::ranges::any_of(
      resources, [](const std::string& name) { return name == "disk" || name.starts_with(kStoragePrefix); });
}

bool Interest::in_pressure() const {
  return std::ranges::any_of(resources, [](const std::string& name) { return name.ends_with("-pressure"); });
}

const GuestDetails* Lowering::details(WorkloadId id) const {
  const auto found = records.guest_details.find(cluster.workloads[id].name);
  return found == records.guest_details.end() ? nullptr : &found->second;
}

const StorageRecord* Lowering::storage(const std::string& name, const std::string& node) const {
  return records.storage(name, node);
}

FilterId Lowering::filter(FilterKind kind, const std::string& words,
                          const std::function<bool(const Node&)>& passes) {
  const auto [at, fresh] = filter_ids.try_emplace(words);
  if (!fresh) return at->second;
  Filter made{kind, words};
  for (const Node& node : cluster.nodes) made.allowed.add(passes(node));
  return at->second = cluster.filters.add(std::move(made));
}

void Lowering::confine(WorkloadId id, const std::string& words,
                       const std::function<bool(const Node&)>& passes) {
  const FilterId made = filter(FilterKind::kHardware, words, passes);
  // A filter that refuses no node is left out. It would only make the search treat like guests as different.
  const NodeSet& allowed = cluster.filters[made].allowed;
  if (std::ranges::count(allowed, false) > 0 && std::ranges::count(profile(id).filters, made) == 0) {
    profile(id).filters.push_back(made);
  }
}

void Lowering::protect(WorkloadId id, ProtectionKind kind, std::string words) {
  Protection protection{kind, std::move(words)};
  if (std::ranges::count(profile(id).protections, protection) == 0)
    profile(id).protections.push_back(std::move(protection));
}

ResourceId Lowering::add_resource(Resource resource, const std::function<Amount(const Node&)>& capacity) {
  for (Node& node : cluster.nodes) node.capacity.add(std::clamp<Amount>(capacity(node), 0, kLargestAmount));
  return cluster.resources.add(std::move(resource));
}

}  // namespace evenkeel::proxmox
