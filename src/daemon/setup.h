#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "daemon/settings.h"
#include "service/connection.h"
#include "service/observation.h"

/// A Setup is all that one reading of the configuration decides for the daemon. A reload makes a new one.
namespace evenkeel::daemon {

struct Setup {
  Settings settings;
  service::Connection connection;
  /// Returns the policy at a time in Unix seconds.
  std::function<Policy(std::int64_t)> policy_at;
  service::Planner planner;
  /// If set, it says why this copy must stand by, or returns an empty text.
  std::function<std::string()> standby_check;
};

/// Connects, and fills in the daemon's own defaults. The result keeps no reference to the configuration.
/// Throws PolicyError if `--mode auto` is asked for and a guard forbids it.
[[nodiscard]] Setup setup_for(const service::Configuration& configuration, Settings settings,
                              service::Planner planner, const platform::Host& host);

}  // namespace evenkeel::daemon
