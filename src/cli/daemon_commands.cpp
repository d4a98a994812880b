// The daemon, and the commands that hold it back or let it go on.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "daemon/loop.h"
#include "formats/json_output.h"
#include "io/os/machine.h"
#include "io/time.h"
#include "report/views.h"
#include "service/held_plan.h"
#include "service/pause.h"

namespace evenkeel::cli {
namespace {

/// Seconds after which a platform that does not answer is taken to be down.
constexpr double kLongestPauseWait = 10;

constexpr const char* kOwnDemo =
    "each command has a demo of its own, so this one reaches no daemon. Use the daemon's page, or give both "
    "the "
    "same --state-dir.";

bool has_own_demo(const Options& options) {
  const platform::PlatformModule* chosen = options.shared.chosen;
  return chosen != nullptr && chosen->describe().is_simulated && options.shared.source.state_dir.empty();
}

service::Connection connect_briefly(const Options& options) {
  service::require_named_cluster(options.shared);
  const platform::PlatformModule* chosen = options.shared.chosen;
  platform::Request request = options.shared.request();
  if (chosen != nullptr && chosen->describe().keeps_state_locally)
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

int decide_on_plan(Options& options, Verdict verdict) {
  if (has_own_demo(options)) throw PolicyError(fmt::format("--demo: {}", kOwnDemo));
  const service::Connection connection = connect_briefly(options);
  state::StateStore& store = connection.platform->state_store();
  const std::optional<HeldPlan> held = service::read_approval_notes(store).held;
  if (!held)
    throw PolicyError("no plan waits for approval. Only evenkeel run --mode approve holds one." +
                      reach_of(options, connection));
  if (held->decision && !service::is_open_to(store, *held, verdict))
    throw PolicyError(fmt::format("the plan has been {} already, by {}.", name_of(held->decision->verdict),
                                  held->decision->by));
  if (options.shared.acting.dry_run) {
    print(options, formats::held_plan_json(*held), report::held_plan_view(*held, io::utc_time));
    return 0;
  }
  const std::string id = options.arguments().empty() ? held->id : options.arguments().front();
  if (id == held->id) show(options, report::held_plan_view(*held, io::utc_time));
  const bool approves = verdict == Verdict::kApproved;
  if (options.arguments().empty())
    static_cast<void>(require_approval(options, approves ? "Approve this plan?" : "Reject this plan?"));
  if (!service::decide(store, {id, verdict, io::user_name() + "@" + io::host_name(), io::unix_seconds()}))
    throw PolicyError(
        fmt::format("the plan {} is no longer held, so nothing was decided. Run the command without an id to "
                    "see the present one.",
                    id));
  return done(
      options,
      approves ? "Approved. The daemon checks the plan against the cluster once more, and carries it out."
               : "Rejected. The daemon does not propose these actions again until its cooldown has passed.");
}

}  // namespace

int run_approve(Options& options) { return decide_on_plan(options, Verdict::kApproved); }

int run_reject(Options& options) { return decide_on_plan(options, Verdict::kRejected); }

int run_daemon(Options& options) {
  const auto complain = [log = daemon::Log{options.daemon.log_level, options.daemon.logs_json}](
                            const std::string& line) { log(daemon::Level::kError, line); };
  const auto sidecar =
      options.shared.chosen == nullptr ? nullptr : options.shared.chosen->start_sidecar(complain);
  bool first = true;
  return daemon::run_loop([&](const platform::Host& host) {
    const auto reloaded = std::exchange(first, false) ? nullptr : options_of(options.invocation);
    const Options& now = reloaded ? *reloaded : options;
    daemon::Settings settings = now.daemon;
    settings.energy_price = now.history.price;
    return daemon::setup_for(now.shared, std::move(settings), planner_for(now), host);
  });
}

int run_pause(Options& options) {
  if (has_own_demo(options)) return done(options, fmt::format("Nothing has changed: {}", kOwnDemo));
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
  if (has_own_demo(options)) return done(options, fmt::format("Nothing has changed: {}", kOwnDemo));
  const service::Connection connection = connect_briefly(options);
  service::resume(*connection.platform, io::unix_seconds());
  return done(options, "Resumed. A daemon acts again within seconds." + reach_of(options, connection));
}

}  // namespace evenkeel::cli
