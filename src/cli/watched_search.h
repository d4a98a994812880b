#pragma once

#include "cli/options.h"
#include "service/observation.h"

/// The planner as commands use it. It shows progress on a terminal, and ends the search early on Ctrl-C or at
/// the time limit.
namespace evenkeel::cli {

[[nodiscard]] service::Planner planner_for(const Options& options);

}  // namespace evenkeel::cli
