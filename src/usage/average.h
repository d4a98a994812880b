#pragma once

#include <cstdint>
#include <functional>

#include "model/readings.h"

/// Steadies a source that gives only the present use, such as the Kubernetes metrics API, by sampling it
/// several times.
namespace evenkeel::usage {

/// Returns the mean of `samples` readings, and calls `pause` between them. A node or workload that any sample
/// lacks is left out: it is too new, or too unreliable, for its use to be known.
[[nodiscard]] Readings average(UsageSource& source, std::int64_t samples, const std::function<void()>& pause);

}  // namespace evenkeel::usage
