#pragma once

#include "cli/options.h"
#include "control/observation.h"

namespace evenkeel::cli {

/// Gives checked plans. Meanwhile it shows progress on a terminal, and ends the search early on Ctrl-C or
/// at the time limit.
/// `options` must outlive it.
[[nodiscard]] control::Planner planner_for(const Options& options);

}  // namespace evenkeel::cli
