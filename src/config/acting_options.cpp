#include "config/options.h"

namespace evenkeel::config {

Settings acting_settings(ActingOptions& options) {
  using enum Topic;
  using enum Shape;
  return {
      {kApproval, "auto-approve", kToggle, "", "Do not ask",
       [&](const SettingValue& v) { options.auto_approve = v.flag(); }},
      {kApproval,
       "dry-run",
       kToggle,
       "",
       "Only ask the platform whether it would take each action",
       [&](const SettingValue& v) { options.dry_run = v.flag(); },
       {.absence = "a real run"}},
      {kActing, "move-timeout", kValue, "TIME",
       "A move that takes longer has failed [Kubernetes: 10m, Proxmox: 1h]",
       [&](const SettingValue& v) { options.move_timeout = v.seconds(); }},
      {kActing,
       "parallel",
       kValue,
       "N",
       "At most so many moves at once [Kubernetes: 20, Proxmox: 2]",
       [&](const SettingValue& v) { options.parallel = v.count(1, 10'000); },
       {.needs = Feature::kMoves}},
      {kActing,
       "parallel-per-node",
       kValue,
       "N",
       "And so many into one node [Kubernetes: no limit, Proxmox: 1]",
       [&](const SettingValue& v) { options.parallel_per_node = v.count(1, 10'000); },
       {.needs = Feature::kMoves}},
  };
}

}  // namespace evenkeel::config
