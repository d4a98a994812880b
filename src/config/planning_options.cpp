#include <cmath>
#include <limits>

#include "base/text.h"
#include "config/options.h"
#include "model/failures.h"

namespace evenkeel::config {
namespace {

void store_mend(PlanningOptions& options, const SettingValue& given) {
  options.policy.mend.clear();
  for (const SettingValue& word : given.each_word()) {
    if (!word.is("none")) options.policy.mend.push_back(word.named<Mend>());
  }
}

void store_allow(PlanningOptions& options, const SettingValue& given) {
  options.policy.allow.clear();
  for (const SettingValue& word : given.each_word())
    options.policy.allow.push_back(word.named(ProtectionKind::kDowntime));
}

void store_resources(PlanningOptions& options, const SettingValue& given) {
  options.policy.resources = given.words();
  // Extended resources have a domain, and their case counts.
  for (std::string& name : options.policy.resources) {
    if (name.find_first_of("/-") == std::string::npos) name = lower_case(name);
  }
  if (options.policy.resources.empty()) given.fail("name at least one, such as cpu");
}

}  // namespace

Settings planning_settings(PlanningOptions& options) {
  using enum Topic;
  using enum Shape;
  return {
      {kGoal,
       "keep-closed",
       kValue,
       "N",
       "Hold the N emptiest nodes of each pool closed",
       [&](const SettingValue& v) { options.keep_closed = v.count(0, 1'000'000); },
       {.listed_before = "all"}},
      {kGoal, "goal", kValue, "mend|balance|pack",
       "Only repair; also even out load; or also empty nodes [balance]",
       [&](const SettingValue& v) { options.policy.goal = v.named<Goal>(); }},
      {kGoal, "mend", kList, "LIST",
       "Repair: placement, apart, together [these three], taints, spread, pod-affinity, or none",
       [&](const SettingValue& v) { store_mend(options, v); }},
      {kGoal, "threshold", kValue, "POINTS",
       "Balance until the highest and lowest load differ by at most this [10]",
       [&](const SettingValue& v) { options.policy.threshold = v.share(0); }},
      {kGoal, "min-load", kValue, "PERCENT", "Do not balance while every node is under this [0]",
       [&](const SettingValue& v) { options.policy.min_load = v.share(0); }},
      {kGoal, "max-load", kValue, "PERCENT", "Fill no node's CPU or memory beyond this [90]",
       [&](const SettingValue& v) {
         options.policy.max_load = v.share(1);
         options.has_max_load = true;
       }},
      {kGoal, "max-moves", kValue, "N", "The best plan within N moves, those for a drain not counted [25]",
       [&](const SettingValue& v) {
         options.policy.max_moves = v.count(0, 1'000'000'000);
         options.has_max_moves = true;
       }},
      {kGoal,
       "relieve",
       kValue,
       "NODE",
       "Only bring this node down to --max-load",
       [&](const SettingValue& v) { options.policy.relieve = v.text(); },
       {.absence = "all nodes"}},
      {kFailure, "survive", kValue, "none|node|N|LABEL",
       "Keep room for the work of any one failed node, any N, or any one value of a node label [none]",
       [&](const SettingValue& v) {
         if (!parse_survive(v.text(), options.policy))
           v.fail("give none, node, a count of nodes, or a label such as topology.kubernetes.io/zone");
       }},

      {kPermissions, "drain", kList, "NODE", "Close the node and move its work off. Repeatable",
       [&](const SettingValue& v) { options.policy.drain = v.words(); }},
      {kPermissions, "open", kList, "NODE", "Lift a closure that evenkeel made. Repeatable",
       [&](const SettingValue& v) { options.policy.open = v.words(); }},
      {kPermissions,
       "allow",
       kList,
       "LIST",
       "Lift protections: downtime, stateful, scratch, local-storage, jobs, system-critical, stopped",
       [&](const SettingValue& v) { store_allow(options, v); },
       {.needs = Feature::kMoves}},
      {kMoving,
       "surge",
       kToggle,
       "",
       "Start each new pod before the old one goes. Only pods that can, move",
       [&](const SettingValue& v) { options.policy.surge = v.flag(); },
       {.needs = Feature::kSurge, .essential = true}},
      {kMoving,
       "cooldown",
       kValue,
       "TIME",
       "Leave a workload that has moved alone for this long [0; in the daemon 30m]",
       [&](const SettingValue& v) {
         options.policy.cooldown = std::llround(v.seconds_or_zero());
         options.has_cooldown = true;
       },
       {.needs = Feature::kMoves}},

      {kView, "resources", kList, "LIST",
       "What to balance: cpu, memory, pods, disk, cpu-pressure and so on [cpu,memory]",
       [&](const SettingValue& v) { store_resources(options, v); }},
      {kView,
       "selector,l",
       kValue,
       "SELECTOR",
       "Work on these nodes only",
       [&](const SettingValue& v) {
         static_cast<void>(v.selector());
         options.policy.selector = v.text();
       },
       {.absence = "every node"}},
      {kView,
       "group-by",
       kValue,
       "LABEL",
       "Treat each node pool separately",
       [&](const SettingValue& v) { options.policy.group_by = v.text(); },
       {.absence = "one group of all nodes"}},

      {kSearch, "effort", kValue, "FACTOR", "Search this many times as long as usual [1]",
       [&](const SettingValue& v) { options.policy.effort = std::llround(100 * v.number(0.01, 1000)); }},
      {kSearch, "seed", kValue, "N", "Another seed may give another, equally legal plan [1]",
       [&](const SettingValue& v) {
         options.policy.seed =
             static_cast<std::uint64_t>(v.count(0, std::numeric_limits<std::int64_t>::max()));
       }},
      {kSearch, "threads", kValue, "N", "Never changes the plan [the cores available]",
       [&](const SettingValue& v) { options.threads = static_cast<std::size_t>(v.count(1, 1024)); }},
      {kSearch, "time-limit", kValue, "TIME", "Then show the best plan so far, as Ctrl-C does",
       [&](const SettingValue& v) { options.time_limit = v.seconds(); }},
  };
}

}  // namespace evenkeel::config
