#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/descheduling.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/stage.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/os/files.h"
#include "report/views.h"
#include "service/roll.h"

namespace evenkeel::cli {

int run_roll(const Options& options) {
  RollOrders orders = options.roll;
  if (!options.arguments.empty()) orders.command = options.arguments;
  orders.own_node = own_node(options);
  if (orders.command.empty() && !orders.reboot) {
    throw PolicyError("roll: give a command after --, or --reboot, or both. See evenkeel roll --help.");
  }
  if (!options.policy.drain.empty() || !options.policy.open.empty()) {
    throw PolicyError(
        "roll drains and opens each node by itself. Drop --drain and --open, and choose nodes with --nodes.");
  }
  require_known_filters(options.kubernetes.descheduling);
  const auto platform = require_platform(options, terminal_host());
  if (const std::string obstacle = orders.reboot ? platform->obstacle_to_rebooting() : ""; !obstacle.empty())
    throw PolicyError("--reboot: " + obstacle);
  const auto outline = [&](const std::vector<std::string>& nodes, std::string_view verb) {
    return fmt::format("In turn, {} {} drained, {}{}and opened.", some_of(nodes, 30), verb,
                       orders.command.empty() ? "" : fmt::format("given \"{}\", ", join(orders.command, " ")),
                       orders.reboot ? "rebooted, " : "");
  };
  if (options.dry_run) {
    const service::Observer observer(*platform, options.policy, io::SystemClock().now());
    const std::string message =
        "Dry run: nothing was changed. " +
        outline(service::nodes_to_roll(PlanningContext(observer.cluster(), options.policy), orders),
                "would be");
    return done(options, message);
  }
  const Stage stage(*platform, options);
  service::Roll roll(stage.execution(), options.policy, orders, planner_for(options),
                     io::Interruption::happened);
  say(outline(roll.queue(), "will be"));
  require_approval(options, "Begin?");
  const RollReport report = roll.run();
  print(options, formats::roll_json(report), report::roll_view(report));
  return report.shortfall.empty() ? 0 : 1;
}

}  // namespace evenkeel::cli
