#include <array>

#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

void store_queries(Options& options, const SettingValue& given) {
  for (const std::string& query : given.texts) {
    const std::size_t equals = query.find('=');
    if (equals == std::string::npos) given.fail("write it as NAME=PROMQL");
    const SettingValue name{given.place, {query.substr(0, equals)}};
    options.prometheus.queries.at(name.choice(usage::kQueryNames)) = query.substr(equals + 1);
  }
}

using enum Topic;
using enum Shape;

constexpr std::array kSourceSettings{
    Setting{kConfig, "config,c", kValue, "FILE",
            "evenkeel's own YAML, a DeschedulerPolicy or a proxlb.yaml. Flags beat it",
            [](Options& o, const SettingValue& v) { o.config = v.name(); }},
    Setting{kDump, "file,f", kList, "FILE",
            "A dump, a folder of dumps, or a snapshot. Repeatable; - is standard input",
            [](Options& o, const SettingValue& v) { o.files = v.texts; }},
    Setting{kLive, "kubeconfig", kValue, "FILE",
            "A live cluster [the default source, found as kubectl finds it]",
            [](Options& o, const SettingValue& v) { o.kubeconfig = v.text(); }},
    Setting{kLive, "context", kValue, "NAME", "The kubeconfig's context [its current one]",
            [](Options& o, const SettingValue& v) { o.context = v.text(); }},
    Setting{kLive, "request-timeout", kValue, "TIME", "For each request to a live cluster [60s]",
            [](Options& o, const SettingValue& v) { o.request_timeout = v.seconds(); }},
    Setting{kLive, "demo", kToggle, "", "The built-in simulated cluster",
            [](Options& o, const SettingValue& v) { o.demo = v.flag(); }},
    Setting{kLive, "state-namespace", kValue, "NAME",
            "Holds the Lease and the ConfigMap of cooldowns [kube-system]",
            [](Options& o, const SettingValue& v) { o.kubernetes.name_space = v.name(); }},
    Setting{kState, "state-dir", kValue, "DIR", "Holds the journal [$XDG_STATE_HOME/evenkeel]",
            [](Options& o, const SettingValue& v) { o.state_dir = v.name(); }},

    Setting{kUsage, "usage", kValue, "requests|actual",
            "The figure to balance [Kubernetes: requests, Proxmox: actual]",
            [](Options& o, const SettingValue& v) { o.policy.usage = v.named<Figure>(); }},
    Setting{kUsage, "settle", kValue, "TIME", "Wait between waves [until measured usage has caught up]",
            [](Options& o, const SettingValue& v) { o.settle = v.seconds_or_zero(); }},
    Setting{kUsage, "samples", kValue, "N", "Average so many samples of a live cluster's metrics API [3]",
            [](Options& o, const SettingValue& v) { o.samples = v.count(1, 1000); }},
    Setting{kUsage, "sample-interval", kValue, "TIME", "Between those samples [15s]",
            [](Options& o, const SettingValue& v) { o.sample_interval = v.seconds(); }},
    Setting{kUsage, "prometheus", kValue, "URL", "Measure with Prometheus instead",
            [](Options& o, const SettingValue& v) { o.prometheus.url = v.text(); }},
    Setting{kUsage, "prometheus-token-file", kValue, "FILE", "Its bearer token",
            [](Options& o, const SettingValue& v) { o.prometheus.token_file = v.text(); }},
    Setting{kUsage, "window", kValue, "TIME", "How far Prometheus, or Proxmox VE's history, looks back [1h]",
            [](Options& o, const SettingValue& v) { o.prometheus.window_seconds = v.seconds(); }},
    Setting{kUsage, "percentile", kValue, "P", "Of the use in that window [90]",
            [](Options& o, const SettingValue& v) { o.prometheus.percentile = v.number(0, 100); }},
    Setting{kUsage, "query", kList, "NAME=PROMQL",
            "Replace node-cpu, node-memory, pod-cpu or pod-memory. Repeatable", store_queries},
};

}  // namespace

std::span<const Setting> source_settings() { return kSourceSettings; }

}  // namespace evenkeel::cli
