#include "config/options.h"

namespace evenkeel::config {

Settings source_settings(SourceOptions& source, PlanningOptions& planning, ActingOptions& acting) {
  using enum Topic;
  using enum Shape;
  return {
      {kHouse,
       "own-node",
       kValue,
       "NODE",
       "The node that hosts evenkeel [$NODE_NAME, or this host's name]",
       [&](const SettingValue& v) { source.own_node = v.name(); },
       {.listed_before = "mode"}},
      {kConfig, "config,c", kValue, "FILE",
       "evenkeel's own YAML, a DeschedulerPolicy or a proxlb.yaml. Flags beat it",
       [&](const SettingValue& v) { source.config = v.name(); }},
      {kDump,
       "file,f",
       kList,
       "FILE",
       "A dump, a folder of dumps, or a snapshot. Repeatable; - is standard input",
       [&](const SettingValue& v) { source.files = v.texts; },
       {.source = "file", .absence = "the default cluster"}},
      {kLive, "request-timeout", kValue, "TIME", "For each request to a live cluster [60s]",
       [&](const SettingValue& v) { source.request_timeout = v.seconds(); }},
      {kState, "state-dir", kValue, "DIR", "Holds the journal [$XDG_STATE_HOME/evenkeel]",
       [&](const SettingValue& v) { source.state_dir = v.name(); }},

      {kUsage,
       "usage",
       kValue,
       "requests|actual",
       "The figure to balance [Kubernetes: requests, Proxmox: actual]",
       [&](const SettingValue& v) { planning.policy.usage = v.named<Figure>(); },
       {.needs = Feature::kMeasuredUsage, .needing_value = "actual", .essential = true}},
      {kUsage,
       "settle",
       kValue,
       "TIME",
       "Wait between waves [until measured usage has caught up]",
       [&](const SettingValue& v) { acting.settle = v.seconds_or_zero(); },
       {.needs = Feature::kMoves}},
      {kUsage,
       "window",
       kValue,
       "TIME",
       "How far Prometheus, or Proxmox VE's history, looks back [1h]",
       [&](const SettingValue& v) { source.window = v.seconds(); },
       {.needs = Feature::kUsageHistory}},
  };
}

}  // namespace evenkeel::config
