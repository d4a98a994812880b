#pragma once

#include <string>
#include <vector>

#include "platforms/proxmox/api.h"

/// Checks the account's privileges before the cluster is read. The API silently leaves out what an account
/// may not audit, which would look like a smaller cluster.
namespace evenkeel::proxmox {

/// A privilege that the account lacks.
struct Lack {
  std::string privilege;
  std::string path;
  /// Says what cannot be seen or done without the privilege.
  std::string loss;
  /// No plan can be trusted without the privilege.
  bool fatal = false;

  [[nodiscard]] std::string words() const { return privilege + " on " + path; }
};

/// `maps_storages` adds what it takes to send a disk to a storage of another name.
[[nodiscard]] std::vector<Lack> missing_privileges(Api& api, int major_version, bool maps_storages);

/// Returns the paths of the guests and pools that the role NoAccess hides from this account, such as
/// `/vms/300`. The account's own list of permissions shows no trace of them.
[[nodiscard]] std::vector<std::string> hidden_paths(Api& api);

[[nodiscard]] bool may_switch_nodes(Api& api);

/// Returns the commands, one on each line, that make a token with all the needed privileges and no more.
[[nodiscard]] std::string token_commands(int major_version, bool maps_storages = false);

}  // namespace evenkeel::proxmox
