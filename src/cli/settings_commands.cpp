#include <array>

#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

NewWorkload& new_workload(Options& options) {
  return options.new_workload ? *options.new_workload : options.new_workload.emplace();
}

using enum Topic;
using enum Shape;

constexpr std::array kCommandsSettings{
    Setting{kSize, "cpus", kValue, "CORES", "Processors, such as 2 or 500m",
            [](Options& o, const SettingValue& v) { new_workload(o).millicores = v.millicores(); }},
    Setting{kSize, "memory", kValue, "SIZE", "Memory, such as 4Gi. A bare number is MiB",
            [](Options& o, const SettingValue& v) { new_workload(o).memory = v.bytes(); }},
    Setting{kPlace, "tags", kList, "LIST", "Its tags and pool=NAME; or a pod's labels and namespace=NAME",
            [](Options& o, const SettingValue& v) { new_workload(o).tags = v.words(",; "); }},

    Setting{kRoll, "nodes", kList, "LIST", "Only these, whose work may still go to any node [all]",
            [](Options& o, const SettingValue& v) { o.roll.nodes = v.words(); }},
    Setting{kRoll, "reboot", kToggle, "", "Reboot each node through the Proxmox VE API, after any command",
            [](Options& o, const SettingValue& v) { o.roll.reboot = v.flag(); }},
    Setting{kRoll, "check", kList, "COMMAND", "Must succeed before each node is touched, and after",
            [](Options& o, const SettingValue& v) { o.roll.check = v.command(); }},
    Setting{kRoll, "healthy-for", kValue, "TIME",
            "How long a node must stay healthy before it is opened [60s]",
            [](Options& o, const SettingValue& v) { o.roll.healthy_for = v.seconds_or_zero(); }},
    Setting{kRoll, "node-timeout", kValue, "TIME", "For the command, and for any one wait [1h]",
            [](Options& o, const SettingValue& v) { o.roll.timeout = v.seconds(); }},
    Setting{kRoll, "restart", kToggle, "", "Forget an unfinished roll",
            [](Options& o, const SettingValue& v) { o.roll.restart = v.flag(); }},
    Setting{kHouse, "own-node", kValue, "NODE",
            "The node that hosts evenkeel [$NODE_NAME, or this host's name]",
            [](Options& o, const SettingValue& v) { o.own_node = v.name(); }},
};

}  // namespace

std::span<const Setting> command_settings() { return kCommandsSettings; }

}  // namespace evenkeel::cli
