#pragma once

#include <optional>
#include <set>
#include <string>

#include "platforms/proxmox/quorum.h"

/// Asks Ceph whether it can spare a node. Each node answers Ceph's routes for itself, and one without the
/// packages says "not installed", so that answer alone never means that the cluster has no Ceph.
namespace evenkeel::proxmox {

/// Returns the hosts that run Ceph daemons, or may do so. Returns nothing if that cannot be learnt.
[[nodiscard]] std::optional<std::set<std::string>> read_ceph_hosts(Api& api);

/// Returns why Ceph is not fit for maintenance, or cannot do without `leaving` if that names a node. The text
/// is empty if nothing speaks against it, or there is no Ceph.
[[nodiscard]] std::string ceph_objection(Api& api, const Membership& membership, const std::string& leaving);

}  // namespace evenkeel::proxmox
