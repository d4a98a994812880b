#pragma once

#include <cstdint>
#include <string>

#include "config/setting.h"
#include "platforms/kubernetes/settings.h"
#include "usage/prometheus.h"

/// The flags and keys that are for Kubernetes alone.
namespace evenkeel::kubernetes {

struct Options {
  std::string kubeconfig;
  std::string context;
  Settings acting;
  /// Where the daemon serves the steering gate. Empty if it does not.
  std::string gate_webhook;
  /// How many samples of the metrics API are averaged, and the seconds between them.
  std::int64_t samples = 3;
  double sample_interval = 15;
  /// With a URL, usage comes from there instead.
  usage::PrometheusSettings prometheus;
};

/// The table stores into `options`, which must outlive it.
[[nodiscard]] config::Settings flags_for(Options& options);

}  // namespace evenkeel::kubernetes
