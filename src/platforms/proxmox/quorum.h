#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "platforms/proxmox/api.h"

namespace evenkeel::proxmox {

struct Membership {
  std::string name;
  bool clustered = false;
  bool quorate = true;
  std::set<std::string> online;
  /// The node that answered.
  std::string local;
};

struct Votes {
  std::map<std::string, std::int64_t> by_node;
  std::int64_t total = 0;
  /// How many can go before quorum does.
  std::int64_t spare = 0;
};

[[nodiscard]] Membership read_membership(Api& api);
[[nodiscard]] Votes read_votes(Api& api, const Membership& membership);

}  // namespace evenkeel::proxmox
