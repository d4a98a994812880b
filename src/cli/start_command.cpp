// The form of `place` that is about a stopped guest.
#include <fmt/core.h>

#include <optional>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "formats/json_output.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "io/os/signals.h"
#include "planner/explain/fit_analysis.h"
#include "report/views.h"
#include "service/start.h"

namespace evenkeel::cli {

int run_start(Options& options) {
  if (options.arguments().empty() || options.arguments().front().empty())
    throw PolicyError("place: name the guest, as in: evenkeel place --start 100");
  if (options.size.millicores > 0 || options.size.memory > 0 || !options.size.tags.empty())
    throw PolicyError("place: a guest has a size and tags of its own. Drop --cpus, --memory and --tags.");
  const bool acts = options.size.starts && !options.shared.acting.dry_run;
  if (acts) service::require_may_move(options.shared);
  platform::Request request = options.shared.request();
  request.new_workload = NewWorkload{.existing = options.arguments().front()};
  service::Connection connection = service::connect(options.shared, request, terminal_host());
  platform::Mover* mover = connection.platform->mover();
  if (mover == nullptr) throw PolicyError("place: this platform has no stopped guests.");

  // The lock comes before the choice, so that two placements cannot count on the same room.
  std::optional<io::Interruption> interruption;
  std::optional<service::Execution> execution;
  if (acts) {
    interruption.emplace();
    execution.emplace(connection);
  }
  const std::string guest = mover->stopped_workload(acts);
  const service::StartChoice choice = service::choose_start(connection, request.policy, guest);
  const Cluster& cluster = choice.proposal.cluster;
  if (!acts && options.output.format == Format::kJson)
    io::write_standard_output(formats::placement_json(cluster, choice.nodes));
  if (choice.nodes.possible.empty()) {
    throw PolicyError(fmt::format("no node takes {}: {}. Free some room.", guest,
                                  planner::describe(cluster, choice.nodes)));
  }
  const std::string& node = cluster.nodes[choice.nodes.possible.front()].name;
  if (!execution) {
    if (options.output.format == Format::kText) io::write_standard_output(report::printable(node) + "\n");
    return 0;
  }
  // The command line names what is to be done, so a script is not asked.
  const service::Approver approver =
      io::input_is_terminal()
          ? require_approval(options, fmt::format("Start {} on {}?", guest, report::printable(node)))
          : service::Approver::kCommandLine;
  const RunReport report = service::start(*execution, choice, request.policy, guest, approver);
  print(options, formats::run_json(report), report::run_view(report));
  return report.shortfall.empty() ? 0 : 1;
}

}  // namespace evenkeel::cli
