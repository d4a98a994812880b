#pragma once

#include "cli/options.h"
#include "service/observation.h"

namespace evenkeel::cli {

/// Gives checked plans. Meanwhile it shows progress on a terminal, and ends the search early on Ctrl-C or
/// at the time limit.
/// `options` must outlive it.
[[nodiscard]] service::Planner planner_for(const Options& options);

}  // namespace evenkeel::cli
