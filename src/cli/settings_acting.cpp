#include <array>
#include <cmath>

#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

using enum Topic;
using enum Shape;

constexpr std::array kActingSettings{
    Setting{kApproval, "auto-approve", kToggle, "", "Do not ask",
            [](Options& o, const SettingValue& v) { o.auto_approve = v.flag(); }},
    Setting{kApproval, "dry-run", kToggle, "", "Only ask the platform whether it would take each action",
            [](Options& o, const SettingValue& v) { o.dry_run = v.flag(); }},
    Setting{kActing, "steer", kValue, "auto|gate|taint|cordon|none",
            "How a pod is made to land where planned [auto]",
            [](Options& o, const SettingValue& v) { o.kubernetes.steer = v.named<kubernetes::Steer>(); }},
    Setting{kActing, "move-timeout", kValue, "TIME",
            "A move that takes longer has failed [Kubernetes: 10m, Proxmox: 1h]",
            [](Options& o, const SettingValue& v) { o.move_timeout = v.seconds(); }},
    Setting{kActing, "grace-period", kValue, "TIME", "For an evicted pod to stop [its own]",
            [](Options& o, const SettingValue& v) {
              o.kubernetes.grace_period = std::llround(v.seconds_or_zero());
            }},
    Setting{kActing, "parallel", kValue, "N", "At most so many moves at once [Kubernetes: 20, Proxmox: 2]",
            [](Options& o, const SettingValue& v) { o.parallel = v.count(1, 10'000); }},
    Setting{kActing, "parallel-per-node", kValue, "N",
            "And so many into one node [Kubernetes: no limit, Proxmox: 1]",
            [](Options& o, const SettingValue& v) { o.parallel_per_node = v.count(1, 10'000); }},
};

}  // namespace

std::span<const Setting> acting_settings() { return kActingSettings; }

}  // namespace evenkeel::cli
