// The daemon, and the commands that hold it back.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "daemon/loop.h"
#include "io/os/machine.h"
#include "io/time.h"
#include "service/pause.h"

namespace evenkeel::cli {
namespace {

/// Seconds after which a platform that does not answer is taken to be down.
constexpr double kLongestPauseWait = 10;

service::Connection connect_briefly(const Options& options) {
  service::require_named_cluster(options.shared);
  platform::Request request = options.shared.request();
  if (options.shared.chosen != nullptr && options.shared.chosen->describe().keeps_state_locally)
    request.timeout = std::min(request.timeout, kLongestPauseWait);
  return service::connect(options.shared, request, terminal_host());
}

/// A sentence on which daemons see the note, or an empty text if all do.
std::string reach_of(const Options& options, const service::Connection& connection) {
  if (!options.shared.chosen->describe().keeps_state_locally ||
      connection.platform->state_store().is_shared())
    return {};
  return fmt::format(" This holds for those whose state folder is {}.",
                     connection.environment.state_folder());
}

}  // namespace

int run_daemon(Options& options) {
  const auto complain = [log = daemon::Log{options.daemon.log_level, options.daemon.logs_json}](
                            const std::string& line) { log(daemon::Level::kError, line); };
  const auto sidecar =
      options.shared.chosen == nullptr ? nullptr : options.shared.chosen->start_sidecar(complain);
  bool first = true;
  return daemon::run_loop([&](const platform::Host& host) {
    const auto reloaded = std::exchange(first, false) ? nullptr : options_of(options.invocation);
    const Options& now = reloaded ? *reloaded : options;
    return daemon::setup_for(now.shared, now.daemon, planner_for(now), host);
  });
}

int run_pause(Options& options) {
  const service::Connection connection = connect_briefly(options);
  const std::string outage =
      service::pause(*connection.platform,
                     fmt::format("Paused at {} from {}.", io::utc_time(io::unix_seconds()), io::host_name()));
  const std::string message =
      "Paused. A daemon winds up what it is doing, and starts nothing until evenkeel resume.";
  if (outage.empty()) return done(options, message + reach_of(options, connection));
  warn({outage});
  return done(options,
              fmt::format("{} The cluster could not be told, so this holds for those whose state folder is "
                          "{}, whichever cluster they act on.",
                          message, connection.environment.state_folder()));
}

int run_resume(Options& options) {
  const service::Connection connection = connect_briefly(options);
  service::resume(*connection.platform, io::unix_seconds());
  return done(options, "Resumed. A daemon acts again from its next round." + reach_of(options, connection));
}

}  // namespace evenkeel::cli
