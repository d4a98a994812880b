#include <array>

#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

Newcomer& newcomer(Options& options) {
  return options.newcomer ? *options.newcomer : options.newcomer.emplace();
}

using enum Topic;
using enum Shape;

constexpr std::array kSettings{
    Setting{kSize, "cpus", kValue, "CORES", "Processors, such as 2 or 500m",
            [](Options& o, const Given& v) { newcomer(o).millicores = v.millicores(); }},
    Setting{kSize, "memory", kValue, "SIZE", "Memory, such as 4Gi. A bare number is MiB",
            [](Options& o, const Given& v) { newcomer(o).memory = v.bytes(); }},
    Setting{kPlace, "tags", kList, "LIST", "Its tags and pool=NAME; or a pod's labels and namespace=NAME",
            [](Options& o, const Given& v) { newcomer(o).tags = v.words(",; "); }},

    Setting{kRoll, "nodes", kList, "LIST", "Only these, whose work may still go to any node [all]",
            [](Options& o, const Given& v) { o.roll.nodes = v.words(); }},
    Setting{kRoll, "reboot", kToggle, "", "Reboot each node through the Proxmox VE API, after any command",
            [](Options& o, const Given& v) { o.roll.reboot = v.flag(); }},
    Setting{kRoll, "check", kList, "COMMAND", "Must succeed before each node is touched, and after",
            [](Options& o, const Given& v) { o.roll.check = v.command(); }},
    Setting{kRoll, "healthy-for", kValue, "TIME",
            "How long a node must stay healthy before it is opened [60s]",
            [](Options& o, const Given& v) { o.roll.healthy_for = v.seconds_or_zero(); }},
    Setting{kRoll, "node-timeout", kValue, "TIME", "For the command, and for any one wait [1h]",
            [](Options& o, const Given& v) { o.roll.timeout = v.seconds(); }},
    Setting{kRoll, "restart", kToggle, "", "Forget an unfinished roll",
            [](Options& o, const Given& v) { o.roll.restart = v.flag(); }},
    Setting{kHouse, "own-node", kValue, "NODE",
            "The node that hosts evenkeel [$NODE_NAME, or this host's name]",
            [](Options& o, const Given& v) { o.own_node = v.name(); }},
};

}  // namespace

std::span<const Setting> command_settings() { return kSettings; }

}  // namespace evenkeel::cli
