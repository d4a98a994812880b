#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "daemon/settings.h"
#include "service/sources/connection.h"
#include "service/sources/observation.h"

/// A Setup is all that one reading of the configuration decides for the daemon. A reload makes a new one.
namespace evenkeel::daemon {

enum class Origin : std::uint8_t { kLive, kDemo, kDump };

struct Setup {
  Settings settings;
  service::Connection connection;
  /// Returns the policy at a time in Unix seconds.
  std::function<Policy(std::int64_t)> policy_at;
  service::Planner planner;
  /// If set, it says why this copy must stand by, or returns an empty text.
  std::function<std::string()> standby_check;
  Origin origin = Origin::kLive;
  /// A page may be looking on, so a run shows its progress.
  bool is_watched = false;
};

/// Connects, and fills in the daemon's own defaults. The result keeps no reference to the configuration.
/// Throws PolicyError if a mode that acts is asked for and a guard forbids it.
[[nodiscard]] Setup setup_for(const service::Configuration& configuration, Settings settings,
                              service::Planner planner, const platform::Host& host);

}  // namespace evenkeel::daemon
