#include "platforms/kubernetes/measuring.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/os/clock.h"
#include "io/os/machine.h"
#include "platforms/kubernetes/api/metrics.h"
#include "usage/average.h"

namespace evenkeel::kubernetes {
namespace {

/// metrics-server scrapes each minute by default. The ready-made Prometheus rates span five.
constexpr double kMetricsLag = 60;
constexpr double kPrometheusLag = 300;

void await_sample(double seconds, const platform::Host& host) {
  if (io::errors_go_to_terminal())
    host.say(fmt::format("Next sample of the metrics in {}.", duration_text(seconds)));
  io::SystemClock clock;
  for (const double due = clock.now() + seconds; clock.now() < due && !host.interrupted();) {
    clock.sleep(std::min(0.25, seconds));
  }
}

}  // namespace

Measuring measuring_for(const Options& options, const platform::Request& request,
                        const platform::Host& host) {
  if (request.sampling == platform::Sampling::kNone) return {};
  const bool measured = request.policy.usage == Figure::kMeasured;
  if (!options.prometheus.url.empty()) {
    if (!measured) throw PolicyError("--prometheus measures usage. Give it with --usage actual, or drop it.");
    usage::PrometheusSettings settings = options.prometheus;
    settings.window_seconds = request.window;
    return {[settings, timeout = request.timeout](Client& /*client*/) {
              return usage::Prometheus(settings, timeout).read();
            },
            kPrometheusLag,
            "Give --query node-cpu=... and node-memory=... whose label node is the node's name."};
  }
  if (!measured) return {};
  const std::int64_t samples = request.sampling == platform::Sampling::kOnce ? 1 : options.samples;
  return {[samples, interval = options.sample_interval, host](Client& client) {
            MetricsApi metrics(client);
            return usage::average(metrics, samples, [&] { await_sample(interval, host); });
          },
          kMetricsLag, "Check that kubectl top nodes works."};
}

}  // namespace evenkeel::kubernetes
