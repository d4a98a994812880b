#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/os/signals.h"
#include "report/views.h"
#include "service/roll.h"

namespace evenkeel::cli {

int run_roll(Options& options) {
  const Policy& policy = options.shared.policy;
  RollOrders& orders = options.roll;
  orders.command = options.arguments();
  orders.own_node = options.shared.request().own_node;
  service::require_sound(orders, policy);
  if (!options.shared.acting.dry_run) service::require_may_move(options.shared);
  service::Connection connection = connect(options);
  service::require_possible(orders, connection);
  const auto outline = [&](const std::vector<std::string>& nodes, std::string_view verb) {
    return fmt::format("In turn, {} {} drained, {}{}and opened.", some_of(nodes, 30), verb,
                       orders.command.empty() ? "" : fmt::format("given \"{}\", ", join(orders.command, " ")),
                       orders.reboot ? "rebooted, " : "");
  };
  if (options.shared.acting.dry_run) {
    service::Source source(connection, policy);
    const auto nodes = service::nodes_to_roll(PlanningContext(source.cluster(), policy), orders);
    std::string message = "Dry run: nothing was changed. " + outline(nodes, "would be");
    const auto obstacles =
        service::obstacles_to_rolling(connection, source, policy, nodes, planner_for(options));
    for (const Finding& own : obstacles)
      message += fmt::format(" The roll would stop at {}, which would keep {}.", own.subject, own.message);
    const int status = done(options, message);
    return obstacles.empty() ? status : 1;
  }
  const io::Interruption interruption;
  service::Execution execution(connection);
  service::Roll roll(execution, policy, orders, planner_for(options));
  say(outline(roll.queue(), "will be"));
  const RollReport report = roll.run(require_approval(options, "Begin?"));
  print(options, formats::roll_json(report), report::roll_view(report));
  return report.shortfall.empty() ? 0 : 1;
}

}  // namespace evenkeel::cli
