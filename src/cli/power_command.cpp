#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/os/signals.h"
#include "io/time.h"
#include "report/views.h"
#include "service/power/delegated_power.h"
#include "service/power/power_orders.h"

namespace evenkeel::cli {
namespace {

int reserve_room(const Options& options, service::Connection& connection) {
  const PowerOptions& asked = options.power;
  if ((asked.nodes > 0) == (options.size.millicores + options.size.memory > 0) || asked.seconds <= 0) {
    throw PolicyError(
        "power reserve: give --nodes, or --cpus and --memory, and --for, as in: evenkeel power reserve "
        "--nodes 4 --for 1h");
  }
  const std::int64_t until = service::reserve(
      connection, options.shared.policy, planner_for(options),
      {asked.nodes, {options.size.millicores, options.size.memory}, asked.seconds, asked.wait});
  return done(options,
              fmt::format("Reserved until {}{}.", io::utc_time(until), asked.wait ? ", and ready" : ""));
}

int show_switched(const Options& options, const service::Switched& switched) {
  print(options, formats::run_json(switched.report), report::run_view(switched.report));
  return switched.is_complete ? 0 : 1;
}

}  // namespace

int run_power(Options& options) {
  const config::SettingValue action{"power", {options.arguments().front()}};
  const std::vector<std::string> nodes(options.arguments().begin() + 1, options.arguments().end());
  const Policy& policy = options.shared.policy;
  static_cast<void>(action.choice(
      spelt("status", "on", "off", "enable", "disable", "reset", "reserve", "suspend", "resume")));
  if (options.shared.pools.pools.empty())
    action.fail("give -c with a file that has pools. docs/power.md has examples");
  if (options.power.all && !action.is("on")) action.fail("--all goes only with on");
  if (options.power.all) return done(options, service::wake_all(options.shared, terminal_host()));
  if (nodes.empty() && !action.is("status") && !action.is("reserve")) action.fail("name a node");
  if (action.is("suspend") || action.is("resume"))
    return show_switched(
        options, service::switch_for_scheduler(options.shared, terminal_host(), nodes, action.is("resume")));
  if (!action.is("status")) service::require_named_cluster(options.shared);
  service::Connection connection = connect(options);
  if (action.is("status")) {
    const service::PowerStatuses statuses = service::power_statuses(connection, policy, nodes);
    print(options, formats::power_json(statuses.nodes), report::power_view(statuses.cluster, statuses.nodes));
    return 0;
  }
  if (action.is("reset")) {
    service::leave_power_note(connection, policy, nodes, service::PowerNote::kReset);
    return done(options, fmt::format("The failures of {} are forgotten.", some_of(nodes)));
  }
  if (const bool enable = action.is("enable"); enable || action.is("disable")) {
    service::leave_power_note(connection, policy, nodes,
                              enable ? service::PowerNote::kEnable : service::PowerNote::kDisable);
    return done(options, fmt::format("evenkeel {} close, open, stop and wake {}.",
                                     enable ? "may" : "will not", some_of(nodes)));
  }
  connection.require_may_act("power " + action.text());
  const io::Interruption interruption;
  if (action.is("reserve")) return reserve_room(options, connection);
  return show_switched(options, service::switch_nodes(connection, policy, nodes, action.is("on")));
}

}  // namespace evenkeel::cli
