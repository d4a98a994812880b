#include "platforms/kubernetes/options.h"

#include <cmath>

namespace evenkeel::kubernetes {
namespace {

using config::SettingValue;

void store_queries(Options& options, const SettingValue& given) {
  for (const SettingValue& element : given.each()) {
    const std::string query = element.text();
    const std::size_t equals = query.find('=');
    if (equals == std::string::npos) element.fail("write it as NAME=PROMQL");
    const SettingValue name{element.place, {query.substr(0, equals)}};
    options.prometheus.queries.at(name.choice(usage::kQueryNames)) = query.substr(equals + 1);
  }
}

}  // namespace

config::Settings flags_for(Options& options) {
  using enum config::Topic;
  using enum config::Shape;
  return {
      {kDaemon,
       "gate-webhook",
       kValue,
       "HOST:PORT",
       "Serve the steering gate there, for deploy/steering-webhook.yaml",
       [&](const SettingValue& v) { options.gate_webhook = v.name(); },
       {.essential = true, .listed_before = "slack-url-file"}},
      {kLive,
       "kubeconfig",
       kValue,
       "FILE",
       "A live cluster [the default source, found as kubectl finds it]",
       [&](const SettingValue& v) { options.kubeconfig = v.text(); },
       {.source = "kubeconfig",
        .absence = "the cluster that kubectl would use",
        .listed_before = "request-timeout"}},
      {kLive,
       "context",
       kValue,
       "NAME",
       "The kubeconfig's context [its current one]",
       [&](const SettingValue& v) { options.context = v.text(); },
       {.source = "kubeconfig", .absence = "the cluster that kubectl would use"}},
      {kLive,
       "state-namespace",
       kValue,
       "NAME",
       "Holds the Lease and the ConfigMap of cooldowns [kube-system]",
       [&](const SettingValue& v) { options.acting.name_space = v.name(); },
       {.listed_before = "state-dir"}},
      {kUsage,
       "samples",
       kValue,
       "N",
       "Average so many samples of a live cluster's metrics API [3]",
       [&](const SettingValue& v) { options.samples = v.count(1, 1000); },
       {.listed_before = "window"}},
      {kUsage, "sample-interval", kValue, "TIME", "Between those samples [15s]",
       [&](const SettingValue& v) { options.sample_interval = v.seconds(); }},
      {kUsage,
       "prometheus",
       kValue,
       "URL",
       "Measure with Prometheus instead",
       [&](const SettingValue& v) { options.prometheus.url = v.text(); },
       {.essential = true}},
      {kUsage, "prometheus-token-file", kValue, "FILE", "Its bearer token",
       [&](const SettingValue& v) { options.prometheus.token_file = v.text(); }},
      {kUsage,
       "percentile",
       kValue,
       "P",
       "Of the use in that window [90]",
       [&](const SettingValue& v) { options.prometheus.percentile = v.number(0, 100); },
       {.listed_before = "keep-closed"}},
      {kUsage, "query", kList, "NAME=PROMQL",
       "Replace node-cpu, node-memory, pod-cpu or pod-memory. Repeatable",
       [&](const SettingValue& v) { store_queries(options, v); }},
      {kActing,
       "prepull",
       kList,
       "IMAGES",
       "Pull these, or most-used, on each Kubernetes node that is opened or added",
       [&](const SettingValue& v) { options.acting.prepull = v.words(); },
       {.listed_before = "all"}},
      {kActing,
       "steer",
       kValue,
       "auto|gate|taint|cordon|none",
       "How a pod is made to land where planned [auto]",
       [&](const SettingValue& v) { options.acting.steer = v.named<Steer>(); },
       {.listed_before = "move-timeout"}},
      {kActing,
       "grace-period",
       kValue,
       "TIME",
       "For an evicted pod to stop [its own]",
       [&](const SettingValue& v) { options.acting.grace_period = std::llround(v.seconds_or_zero()); },
       {.listed_before = "parallel"}},
  };
}

}  // namespace evenkeel::kubernetes
