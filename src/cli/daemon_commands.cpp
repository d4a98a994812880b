// The daemon, and the commands that hold it back.
#include <fmt/core.h>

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

int post_pause(const Options& options, const std::string& note, const std::string& message) {
  service::require_named_cluster(options.shared);
  const service::Connection connection = connect(options);
  service::set_pause(*connection.platform, note);
  if (!options.shared.chosen->describe().keeps_state_locally) return done(options, message);
  return done(options, fmt::format("{} This holds for those whose state folder is {}.", message,
                                   connection.environment.state_folder()));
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
  return post_pause(options,
                    fmt::format("Paused at {} from {}.", io::utc_time(io::unix_seconds()), io::host_name()),
                    "Paused. A daemon winds up what it is doing, and starts nothing until evenkeel resume.");
}

int run_resume(Options& options) {
  return post_pause(options, "", "Resumed. A daemon acts again from its next round.");
}

}  // namespace evenkeel::cli
