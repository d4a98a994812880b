#include <array>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

void store_mend(Options& options, const SettingValue& given) {
  options.policy.mend.clear();
  for (const SettingValue& word : given.each_word()) {
    if (!word.is("none")) options.policy.mend.push_back(word.named<Mend>());
  }
}

void store_allow(Options& options, const SettingValue& given) {
  options.policy.allow.clear();
  for (const SettingValue& word : given.each_word())
    options.policy.allow.push_back(word.named(ProtectionKind::kDowntime));
}

void store_resources(Options& options, const SettingValue& given) {
  options.policy.resources = given.words();
  // Extended resources have a domain, and their case counts.
  for (std::string& name : options.policy.resources) {
    if (name.find_first_of("/-") == std::string::npos) name = lower_case(name);
  }
  if (options.policy.resources.empty()) given.fail("name at least one, such as cpu");
}

using enum Topic;
using enum Shape;

constexpr std::array kPlanningSettings{
    Setting{kGoal, "goal", kValue, "mend|balance|pack",
            "Only repair; also even out load; or also empty nodes [balance]",
            [](Options& o, const SettingValue& v) { o.policy.goal = v.named<Goal>(); }},
    Setting{kGoal, "mend", kList, "LIST",
            "Repair: placement, apart, together [these three], taints, spread, pod-affinity, or none",
            store_mend},
    Setting{kGoal, "threshold", kValue, "POINTS",
            "Balance until the highest and lowest load differ by at most this [10]",
            [](Options& o, const SettingValue& v) { o.policy.threshold = v.share(0); }},
    Setting{kGoal, "min-load", kValue, "PERCENT", "Do not balance while every node is under this [0]",
            [](Options& o, const SettingValue& v) { o.policy.min_load = v.share(0); }},
    Setting{kGoal, "max-load", kValue, "PERCENT", "Fill no node's CPU or memory beyond this [90]",
            [](Options& o, const SettingValue& v) { o.policy.max_load = v.share(1); }},
    Setting{kGoal, "max-moves", kValue, "N",
            "The best plan within N moves, those for a drain not counted [25]",
            [](Options& o, const SettingValue& v) { o.policy.max_moves = v.count(0, 1'000'000'000); }},
    Setting{kGoal, "relieve", kValue, "NODE", "Only bring this node down to --max-load",
            [](Options& o, const SettingValue& v) { o.policy.relieve = v.text(); }},
    Setting{kGoal, "survive", kValue, "none|node", "Keep room for the work of any one failed node [none]",
            [](Options& o, const SettingValue& v) { o.policy.survive = v.named<Survive>(); }},

    Setting{kPermissions, "drain", kList, "NODE", "Close the node and move its work off. Repeatable",
            [](Options& o, const SettingValue& v) { o.policy.drain = v.words(); }},
    Setting{kPermissions, "open", kList, "NODE", "Lift a closure that evenkeel made. Repeatable",
            [](Options& o, const SettingValue& v) { o.policy.open = v.words(); }},
    Setting{kPermissions, "allow", kList, "LIST",
            "Lift protections: downtime, stateful, local-storage, jobs, system-critical, stopped",
            store_allow},
    Setting{kMoving, "surge", kToggle, "",
            "Start each new pod before the old one goes. Only pods that can, move",
            [](Options& o, const SettingValue& v) { o.policy.surge = v.flag(); }},
    Setting{kMoving, "cooldown", kValue, "TIME",
            "Leave a workload that has moved alone for this long [0; in the daemon 30m]",
            [](Options& o, const SettingValue& v) {
              o.policy.cooldown = std::llround(v.seconds_or_zero());
              o.daemon.has_cooldown = true;
            }},

    Setting{kView, "resources", kList, "LIST",
            "What to balance: cpu, memory, pods, disk, cpu-pressure and so on [cpu,memory]", store_resources},
    Setting{kView, "selector,l", kValue, "SELECTOR", "Work on these nodes only",
            [](Options& o, const SettingValue& v) {
              static_cast<void>(v.selector());
              o.policy.selector = v.text();
            }},
    Setting{kView, "group-by", kValue, "LABEL", "Treat each node pool separately",
            [](Options& o, const SettingValue& v) { o.policy.group_by = v.text(); }},

    Setting{kSearch, "effort", kValue, "FACTOR", "Search this many times as long as usual [1]",
            [](Options& o, const SettingValue& v) {
              o.policy.effort = std::llround(100 * v.number(0.01, 1000));
            }},
    Setting{kSearch, "seed", kValue, "N", "Another seed may give another, equally legal plan [1]",
            [](Options& o, const SettingValue& v) {
              o.policy.seed =
                  static_cast<std::uint64_t>(v.count(0, std::numeric_limits<std::int64_t>::max()));
            }},
    Setting{
        kSearch, "threads", kValue, "N", "Never changes the plan [the cores available]",
        [](Options& o, const SettingValue& v) { o.threads = static_cast<std::size_t>(v.count(1, 1024)); }},
    Setting{kSearch, "time-limit", kValue, "TIME", "Then show the best plan so far, as Ctrl-C does",
            [](Options& o, const SettingValue& v) { o.time_limit = v.seconds(); }},
};

}  // namespace

std::span<const Setting> planning_settings() { return kPlanningSettings; }

}  // namespace evenkeel::cli
