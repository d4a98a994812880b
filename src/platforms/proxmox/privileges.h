#pragma once

#include <string>
#include <vector>

#include "platforms/proxmox/api.h"

namespace evenkeel::proxmox {

/// The API hides what an account may not audit without a word, so the rights are checked first.
struct Lack {
  std::string privilege;
  std::string path;
  /// What goes unseen or undone.
  std::string loss;
  /// No plan can be trusted without it.
  bool fatal = false;

  [[nodiscard]] std::string words() const { return privilege + " on " + path; }
};

[[nodiscard]] std::vector<Lack> missing_privileges(Api& api, int major_version);

[[nodiscard]] bool may_switch_nodes(Api& api);

/// The commands that make a token with all that is needed and no more, one on each line.
[[nodiscard]] std::string token_commands(int major_version);

}  // namespace evenkeel::proxmox
