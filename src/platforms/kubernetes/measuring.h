#pragma once

#include <functional>
#include <string>

#include "model/readings.h"
#include "platform/module.h"
#include "platforms/kubernetes/api/client.h"
#include "platforms/kubernetes/options.h"

/// Chooses where `--usage actual` gets its figures: from the metrics API, or from Prometheus.
namespace evenkeel::kubernetes {

struct Measuring {
  /// Unset if loads are requests.
  std::function<Readings(Client&)> read;
  /// Seconds until a move shows in the readings.
  double lag = 0;
  /// What to do if no node has a reading.
  std::string remedy;
};

/// Throws PolicyError if a Prometheus is named although usage is not measured.
[[nodiscard]] Measuring measuring_for(const Options& options, const platform::Request& request,
                                      const platform::Host& host);

}  // namespace evenkeel::kubernetes
