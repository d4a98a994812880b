#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/stage.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "control/roll.h"
#include "formats/json_output.h"
#include "io/files.h"
#include "model/words.h"
#include "report/views.h"

namespace evenkeel::cli {

int run_roll(const Options& options) {
  RollOrders orders = options.roll;
  if (!options.arguments.empty()) orders.command = options.arguments;
  orders.own_node = own_node(options);
  if (orders.command.empty() && !orders.reboot) {
    throw PolicyError("roll: give a command after --, or --reboot, or both. See evenkeel roll --help.");
  }
  if (orders.reboot && options.proxmox.hosts.empty()) {
    throw PolicyError(
        "--reboot: only Proxmox VE has an API for that. Give a command instead, as in: -- ssh {node} reboot");
  }
  if (!options.policy.drain.empty() || !options.policy.open.empty()) {
    throw PolicyError(
        "roll drains and opens each node by itself. Drop --drain and --open, and choose nodes with --nodes.");
  }
  const auto platform = require_platform(options, terminal_host());
  const Stage stage(*platform, options);
  control::Roll roll(stage.site(), options.policy, orders, planner_for(options), io::Interruption::happened);
  say(fmt::format("In turn, {} will be drained, {}{}and opened.", some_of(roll.queue(), 30),
                  orders.command.empty() ? "" : fmt::format("given \"{}\", ", join(orders.command, " ")),
                  orders.reboot ? "rebooted, " : ""));
  if (options.dry_run) return 0;
  require_approval(options, "Begin?");
  const RollReport report = roll.run();
  print(options, formats::roll_json(report), report::roll_view(report));
  return report.shortfall.empty() ? 0 : 1;
}

}  // namespace evenkeel::cli
