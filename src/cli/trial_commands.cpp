// The commands that try evenkeel out on a made-up cluster.
#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/os/files.h"
#include "report/views.h"
#include "service/execution.h"
#include "simulation/simulate.h"

namespace evenkeel::cli {

int run_demo(Options& options) {
  service::Connection connection = service::connect(options.shared, options.shared.request(), {});
  const Policy& policy = options.shared.policy;
  const service::Planner planner = planner_for(options);
  const service::Proposal first = service::propose({connection, policy}, policy, planner);
  const PlanningContext context = first.context();
  print(options, formats::plan_json(context, first.plan), report::plan_view(context, first.plan));
  if (options.output.format == Format::kJson) return 0;

  const RunReport report =
      service::Execution(connection)
          .execute(first, approval_of(first, service::Approver::kCommandLine), {planner});
  io::write_standard_output(fmt::format("\nApplied {} to the simulated cluster. Planning again:\n\n",
                                        count_of(report.moves(Outcome::kDone), "move")));
  const service::Proposal second = service::propose({connection, policy}, policy, planner);
  io::write_standard_output(render(report::plan_view(second.context(), second.plan), options.output.format));
  io::write_standard_output("\nTry your own cluster: evenkeel plan --help\n");
  return 0;
}

int run_simulate(Options& options) {
  const std::vector<std::string>& traces = options.simulation.traces;
  if (traces.empty())
    throw PolicyError("simulate: give a log, as in: evenkeel simulate --trace jobs.swf --nodes 128");
  if (traces.size() > 1) throw PolicyError("--trace: give one.");
  if (io::is_folder(traces.front())) {
    const UsageReplay replay =
        simulation::simulate_usage(options.simulation, options.shared, options.daemon.damping);
    print(options, formats::usage_replay_json(replay), report::usage_replay_view(replay));
  } else {
    const JobReplay replay = simulation::simulate_jobs(options.simulation, options.shared);
    print(options, formats::job_replay_json(replay), report::job_replay_view(replay));
  }
  return 0;
}

}  // namespace evenkeel::cli
