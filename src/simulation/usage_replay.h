#pragma once

#include <string>
#include <vector>

#include "daemon/settings.h"
#include "model/policy.h"
#include "model/replay.h"

/// Replays a usage trace under the daemon, to measure the hot time avoided and the moves made.
namespace evenkeel::simulation {

/// Places the workloads at random on equal nodes, and runs the daemon's rounds on them in virtual time, one
/// for each sample. An empty `state_folder` keeps the journal in memory.
[[nodiscard]] UsageReplay replay_usage(const std::vector<UsageSeries>& trace, const UsageModel& model,
                                       const Policy& policy, const daemon::Damping& damping,
                                       const std::string& state_folder);

}  // namespace evenkeel::simulation
