#pragma once

#include <optional>

#include "cli/options.h"
#include "model/cluster.h"

namespace evenkeel::cli {

/// The cluster that kubectl would use, measured if the policy asks for that. Nothing if there is none.
[[nodiscard]] std::optional<Cluster> observe_live(const Options& options);

}  // namespace evenkeel::cli
