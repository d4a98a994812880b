#include "platforms/proxmox/privileges.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.h"

namespace evenkeel::proxmox {
namespace {

struct Need {
  std::string_view privilege;
  std::string_view path;
  std::string_view loss;
  bool fatal = false;
  int from_version = 0;
  bool only_for_mapping = false;

  [[nodiscard]] bool applies(int version, bool maps_storages) const {
    return version >= from_version && (maps_storages || !only_for_mapping);
  }
};

constexpr std::array kNeeds{
    Need{"Sys.Audit", "/", "quorum and HA cannot be read", true},
    Need{"Sys.Audit", "/nodes", "nodes show no figures", true},
    Need{"VM.Audit", "/vms", "guests are hidden", true},
    Need{"Datastore.Audit", "/storage", "storages are hidden", true},
    Need{"Pool.Audit", "/pool", "pools are hidden"},
    Need{"SDN.Audit", "/sdn", "bridges are hidden, so containers stay", false, 8},
    Need{"Mapping.Audit", "/mapping", "guests with mapped devices stay", false, 8},
    Need{"VM.Migrate", "/vms", "nothing can be moved"},
    Need{"VM.Config.Disk", "/vms", "--storage-map cannot be used", false, 0, true},
    Need{"Datastore.AllocateSpace", "/storage", "--storage-map cannot be used", false, 0, true},
};

/// Holds each path's privileges, and whether each one propagates to the paths below.
using Grants = std::map<std::string, std::map<std::string, bool, std::less<>>, std::less<>>;

/// Returns the path at or below the need's on which the privilege is missing, or an empty text.
std::string gap_in(const Grants& grants, const Need& need) {
  const auto own = grants.find(need.path);
  const auto nearest = own != grants.end() ? own : grants.find("/");
  if (nearest == grants.end()) return std::string(need.path);
  const auto held = nearest->second.find(need.privilege);
  if (held == nearest->second.end() || (!held->second && need.path != "/")) return std::string(need.path);
  // A role further down replaces what is inherited there.
  for (const auto& [path, privileges] : grants) {
    if (path.starts_with(std::string(need.path) + "/") && !privileges.contains(need.privilege)) return path;
  }
  return {};
}

Grants read_grants(Api& api) {
  Grants grants;
  api.get("/access/permissions", [&](io::Json paths) {
    for (const io::Json path : paths.members()) {
      auto& privileges = grants[std::string(path.key())];
      for (const io::Json privilege : path.members()) privileges.emplace(privilege.key(), privilege.flag());
    }
  });
  return grants;
}

}  // namespace

bool may_switch_nodes(Api& api) { return gap_in(read_grants(api), {"Sys.PowerMgmt", "/nodes"}).empty(); }

std::vector<Lack> missing_privileges(Api& api, int major_version, bool maps_storages) {
  const Grants grants = read_grants(api);
  std::vector<Lack> lacks;
  for (const Need& need : kNeeds) {
    const std::string path = need.applies(major_version, maps_storages) ? gap_in(grants, need) : "";
    if (!path.empty())
      lacks.push_back({std::string(need.privilege), path, std::string(need.loss), need.fatal});
  }
  return lacks;
}

std::vector<std::string> hidden_paths(Api& api) {
  std::set<std::string> barred;
  const std::string refusal = api.try_get("/access/acl", {}, [&](io::Json entries) {
    for (const io::Json entry : entries.elements()) {
      const std::string_view path = entry["path"].text();
      if (entry["roleid"].text() == "NoAccess" && (path.starts_with("/vms/") || path.starts_with("/pool/")))
        barred.emplace(path);
    }
  });
  if (!refusal.empty() && !means_no_route(refusal))
    throw Outage(fmt::format("{}: cannot read /access/acl: {}. Try again.", api.name(), refusal));
  if (barred.empty()) return {};
  // An entry may be for other accounts. It binds this one if that is left with nothing on the path.
  for (const auto& [path, privileges] : read_grants(api)) {
    if (!privileges.empty()) barred.erase(path);
  }
  return {barred.begin(), barred.end()};
}

std::string token_commands(int major_version, bool maps_storages) {
  std::vector<std::string> privileges;
  for (const Need& need : kNeeds) {
    if (need.applies(major_version, maps_storages) && need.path != "/nodes")
      privileges.emplace_back(need.privilege);
  }
  return fmt::format(
      "pveum role add Evenkeel --privs {}\n"
      "pveum user add evenkeel@pve\n"
      "pveum acl modify / --users evenkeel@pve --roles Evenkeel\n"
      "pveum user token add evenkeel@pve evenkeel --privsep 0\n"
      "To reboot or stop nodes too: pveum role modify Evenkeel --append --privs Sys.PowerMgmt",
      join(privileges, ","));
}

}  // namespace evenkeel::proxmox
