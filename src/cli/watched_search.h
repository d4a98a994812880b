#pragma once

#include "cli/options.h"
#include "model/plan.h"
#include "model/scope.h"

namespace evenkeel::cli {

/// A checked plan. Meanwhile it shows progress on a terminal, and ends the search early on Ctrl-C or
/// at the time limit.
[[nodiscard]] Plan watched_plan(const Scope& scope, const Options& options);

}  // namespace evenkeel::cli
