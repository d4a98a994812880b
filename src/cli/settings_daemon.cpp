#include <array>

#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

using enum Topic;
using enum Shape;

constexpr std::array kSettings{
    Setting{kDaemon, "mode", kValue, "observe|auto", "Only plan and report, or also act [observe]",
            [](Options& o, const Given& v) { o.daemon.mode = v.named<daemon::Mode>(); }},
    Setting{kDaemon, "interval", kValue, "TIME", "Between rounds [60s]",
            [](Options& o, const Given& v) { o.daemon.interval = v.seconds(); }},
    Setting{kDaemon, "start-delay", kValue, "TIME", "Before the first round [0]",
            [](Options& o, const Given& v) { o.daemon.start_delay = v.seconds_or_zero(); }},
    Setting{kDaemon, "once", kToggle, "", "End after one round",
            [](Options& o, const Given& v) { o.daemon.once = v.flag(); }},
    Setting{kDaemon, "only-on-ha-master", kToggle, "", "Act only while this node is Proxmox VE's HA master",
            [](Options& o, const Given& v) { o.daemon.only_on_ha_master = v.flag(); }},
    Setting{kDaemon, "log-level", kValue, "debug|info|warning|error", "The least that is logged [info]",
            [](Options& o, const Given& v) { o.daemon.log_level = v.named<daemon::Level>(); }},
};

}  // namespace

std::span<const Setting> daemon_settings() { return kSettings; }

}  // namespace evenkeel::cli
