#pragma once

#include "cli/options.h"
#include "formats/plan_file.h"

namespace evenkeel::cli {

/// Reads the plan that the command names, and gives `options` the policy under which it was made.
[[nodiscard]] formats::SavedPlan load_plan(Options& options);

/// The plan on this cluster. Its `problems` hold every reason why it cannot run there.
[[nodiscard]] Resolved judge(const formats::SavedPlan& saved, const Cluster& cluster, const Policy& policy);

}  // namespace evenkeel::cli
