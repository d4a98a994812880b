#pragma once

#include <cstdint>
#include <functional>

#include "model/readings.h"

namespace evenkeel::usage {

/// The mean of several samples, with `pause` between them. Whatever a sample lacks is left out: it is
/// too new, or too unreliable, for its use to be known.
[[nodiscard]] Readings average(UsageSource& source, std::int64_t samples, const std::function<void()>& pause);

}  // namespace evenkeel::usage
