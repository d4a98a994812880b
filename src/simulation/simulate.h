#pragma once

#include "daemon/settings.h"
#include "service/configuration.h"
#include "simulation/options.h"

/// Reads the one trace that the options name, and replays it under the configuration. Each function throws
/// PolicyError or InputError.
namespace evenkeel::simulation {

/// Replays a job log with every node on, and then once for each idle timeout, or as `--tune` says.
[[nodiscard]] JobReplay simulate_jobs(const Options& options, const service::Configuration& configuration);
[[nodiscard]] UsageReplay simulate_usage(const Options& options, const service::Configuration& configuration,
                                         const daemon::Damping& damping);

}  // namespace evenkeel::simulation
