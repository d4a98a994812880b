#include "platforms/proxmox/privileges.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"

namespace evenkeel::proxmox {
namespace {

struct Need {
  std::string_view privilege;
  std::string_view path;
  std::string_view loss;
  bool fatal = false;
  int from_version = 0;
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

std::vector<Lack> missing_privileges(Api& api, int major_version) {
  const Grants grants = read_grants(api);
  std::vector<Lack> lacks;
  for (const Need& need : kNeeds) {
    const std::string path = major_version >= need.from_version ? gap_in(grants, need) : "";
    if (!path.empty())
      lacks.push_back({std::string(need.privilege), path, std::string(need.loss), need.fatal});
  }
  return lacks;
}

std::string token_commands(int major_version) {
  std::vector<std::string> privileges;
  for (const Need& need : kNeeds) {
    if (major_version >= need.from_version && need.path != "/nodes") privileges.emplace_back(need.privilege);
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
