#pragma once

#include <string>
#include <vector>

#include "service/configuration.h"

/// Decides which platform the options name, and whether each setting is for it. This is the only place that
/// refuses a setting, or warns of one, because a platform lacks it.
namespace evenkeel::service {

/// Returns null if the options name dumps. Throws PolicyError if they name several clusters.
[[nodiscard]] const platform::PlatformModule* choose_platform(const Configuration& configuration);
[[nodiscard]] const platform::PlatformModule& simulated_platform(const platform::Modules& modules);

/// "Use --kubeconfig, --proxmox, -f FILE or --demo."
[[nodiscard]] std::string how_to_name_a_cluster(const Configuration& configuration);

/// What a command works on.
struct Target {
  /// Null for a snapshot.
  const platform::PlatformModule* module = nullptr;
  bool is_dump = false;
};

/// Throws PolicyError for an essential setting that is not for the target, and returns a warning for each
/// other one. Both say which clusters the setting is for.
[[nodiscard]] std::vector<std::string> require_support(const Configuration& configuration,
                                                       const std::vector<config::Use>& uses, Target target);

/// Makes a feature essential for this command, as if a setting at `place` had asked for it. Throws
/// PolicyError if the chosen platform lacks it. Dumps are judged when they are read.
void require_feature(Configuration& configuration, config::Feature feature, const std::string& place);

}  // namespace evenkeel::service
