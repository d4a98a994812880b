#pragma once

#include <memory>

#include "apply/platform.h"

namespace evenkeel::simulated {

/// The demo's cluster, measured, with each app's use rising and falling at a pace of its own.
[[nodiscard]] std::unique_ptr<apply::Platform> drifting_demo();

}  // namespace evenkeel::simulated
