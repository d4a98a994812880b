#pragma once

#include <string>
#include <vector>

#include "model/replay.h"

/// Recorded CPU usage of workloads, which `simulate` replays against the daemon's balancing.
namespace evenkeel::formats {

/// Reads a folder with a file for each workload, and in it a CPU percentage on each line. Throws InputError.
[[nodiscard]] std::vector<UsageSeries> read_usage_trace(const std::string& folder);

}  // namespace evenkeel::formats
