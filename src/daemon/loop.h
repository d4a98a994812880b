#pragma once

#include <functional>

#include "daemon/reconciler.h"

/// The daemon's process: rounds at intervals, reloads, signals, the supervisor's watchdog, and notices.
namespace evenkeel::daemon {

/// Reads the configuration afresh. The host is for the platform to speak and listen through.
using Configure = std::function<Setup(const platform::Host&)>;

/// Runs rounds until SIGTERM or SIGINT, and gives the exit code. Throws if it cannot start.
[[nodiscard]] int run_loop(const Configure& configure);

}  // namespace evenkeel::daemon
