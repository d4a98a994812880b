#pragma once

#include <memory>

#include "platforms/simulated/simulated.h"

/// Gives the daemon something to react to under `--demo`.
namespace evenkeel::simulated {

/// The demo's cluster, measured, with each app's use rising and falling at a pace of its own.
[[nodiscard]] std::unique_ptr<Simulation> drifting_demo();

}  // namespace evenkeel::simulated
