#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "platforms/proxmox/api.h"

/// Reads the cluster's members and their votes, so that no node is stopped or rebooted if that would lose
/// quorum.
namespace evenkeel::proxmox {

struct Membership {
  std::string name;
  bool clustered = false;
  bool quorate = true;
  std::set<std::string> online;
  /// Names the node that answered.
  std::string local;
};

struct Votes {
  std::map<std::string, std::int64_t> by_node;
  std::int64_t total = 0;
  /// The cluster can lose this many more votes and keep its quorum.
  std::int64_t spare = 0;
  /// The votes of the quorum device, which are part of `total`.
  std::int64_t device = 0;
  bool device_is_missing = false;
};

/// If the host has no quorum, this goes on to another that has, through which later calls then go too.
[[nodiscard]] Membership read_membership(Api& api);
[[nodiscard]] Votes read_votes(Api& api, const Membership& membership);

}  // namespace evenkeel::proxmox
