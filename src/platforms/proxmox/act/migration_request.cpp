#include "platforms/proxmox/act/migration_request.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "platforms/proxmox/disks.h"

namespace evenkeel::proxmox {
namespace {

/// Returns, for each local storage on which the plan knew of a volume, the storage that it goes to.
std::map<std::string, std::string> storage_routes(Inventory& inventory, const Step& step) {
  const Records& records = inventory.records();
  const auto details = records.guest_details.find(step.workload);
  if (details == records.guest_details.end()) return {};
  std::map<std::string, std::string> routes;
  for (const Volume& volume : details->second.volumes) {
    const StorageRecord* own = records.storage(volume.storage, step.from);
    if (own == nullptr || own->shared) continue;
    const std::string target = first_available(
        records, target_storages(records, inventory.interest().storage, step.workload, volume.storage),
        step.node);
    routes[volume.storage] = target.empty() ? volume.storage : target;
  }
  return routes;
}

void add_local_causes(io::Json answer, const std::map<std::string, std::string>& routes,
                      std::vector<std::string>& causes) {
  std::set<std::string_view> mapped;
  for (const io::Json device : answer["mapped-resources"].elements()) mapped.insert(device.text());
  for (const io::Json device : answer["mapped-resource-info"].members()) mapped.insert(device.key());
  for (const io::Json device : answer["local_resources"].elements()) {
    // A mapped device is listed even for a stopped VM, which it does not hold.
    if (answer["running"].flag() || !mapped.contains(device.text()))
      causes.push_back("local device " + device.string());
  }
  // These include what only a snapshot or a pending change names.
  GuestDetails local;
  decode_local_disks(answer["local_disks"], local);
  if (!local.ties.empty()) causes.emplace_back("a path or drive of its host");
  for (const Volume& volume : local.volumes) {
    if (volume.iso) {
      causes.push_back("local ISO " + volume.id);
    } else if (!routes.contains(volume.storage)) {
      causes.push_back(fmt::format("local disk {}, which the plan did not count", volume.id));
    }
  }
}

/// A node that is allowed has an entry too, with no causes.
void add_target_causes(io::Json entry, const std::map<std::string, std::string>& routes,
                       std::vector<std::string>& causes) {
  for (const io::Json cause : entry.members()) {
    if (cause.key() != "unavailable_storages") {
      if (!cause.is_array() || !cause.elements().empty()) causes.emplace_back(cause.key());
      continue;
    }
    for (const io::Json storage : cause.elements()) {
      const auto route = routes.find(storage.string());
      if (route == routes.end() || route->second == route->first)
        causes.push_back("no storage " + storage.string());
    }
  }
}

}  // namespace

std::string objection_to(Api& api, Inventory& inventory, const Step& step) {
  const bool container = step.workload.starts_with("lxc/");
  const int source = inventory.major_version(step.from);
  if (container && source < 9) return {};
  const int target = inventory.major_version(step.node);
  const auto routes = storage_routes(inventory, step);
  std::vector<std::string> causes;
  const std::string refusal = api.try_get(
      guest_path(step.from, step.workload) + "/migrate", {{"target", step.node}}, [&](io::Json answer) {
        causes.clear();
        add_local_causes(answer, routes, causes);
        add_target_causes(answer[container ? "not-allowed-nodes" : "not_allowed_nodes"][step.node], routes,
                          causes);
        if (!container && answer["running"].flag() && target > 0 && target < source)
          causes.emplace_back("an older Proxmox VE");
      });
  if (container && means_no_route(refusal)) return {};
  return causes.empty() ? refusal : fmt::format("{} refuses it: {}", step.node, some_of(causes));
}

Parameters migration_parameters(Inventory& inventory, const Settings& settings, const Step& step,
                                const GuestRecord& guest) {
  Parameters all{{"target", step.node}};
  if (settings.bandwidth > 0)
    all.emplace_back("bwlimit", std::to_string(std::max<std::int64_t>(1, settings.bandwidth / 1024)));
  const auto routes = storage_routes(inventory, step);
  std::vector<std::string> renamed;
  for (const auto& [from, to] : routes) {
    if (from != to) renamed.push_back(fmt::format("{}:{}", from, to));
  }
  if (!renamed.empty())
    all.emplace_back(guest.container ? "target-storage" : "targetstorage", join(renamed, ","));
  if (!guest.running()) return all;
  all.emplace_back(guest.container ? "restart" : "online", "1");
  if (guest.container) return all;
  // This is set only where the plan knew of one, so that a disk added since is not copied unasked.
  if (!routes.empty()) all.emplace_back("with-local-disks", "1");
  if (!settings.drop_connections && inventory.major_version(step.from) >= 9)
    all.emplace_back("with-conntrack-state", "1");
  return all;
}

}  // namespace evenkeel::proxmox
