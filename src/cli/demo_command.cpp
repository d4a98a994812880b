#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/os/files.h"
#include "platforms/simulated/simulated.h"
#include "report/views.h"
#include "service/run.h"

namespace evenkeel::cli {

int run_demo(const Options& options) {
  simulated::Simulation world(simulated::demo_cluster());
  const service::Planner planner = planner_for(options);
  const Cluster start = world.observe();
  const PlanningContext before(start, options.policy);
  const Plan plan = planner(before);
  print(options, formats::plan_json(before, plan), report::plan_view(before, plan));
  if (options.output == Output::kJson) return 0;

  io::ManualClock clock;
  state::Journal journal;
  const auto actuator = world.acquire();
  const platform::Host host;
  service::Run run({world, *actuator, journal, clock, world.usual_pace(), host.say}, before, plan, planner);
  service::drive(run, clock, host.interrupted);
  io::write_standard_output(fmt::format("\nApplied {} to the simulated cluster. Planning again:\n\n",
                                        count_of(run.report().moves(Outcome::kDone), "move")));
  const PlanningContext after(world.cluster, options.policy);
  print(report::plan_view(after, planner(after)), options.output);
  io::write_standard_output("\nTry your own cluster: evenkeel plan --help\n");
  return 0;
}

}  // namespace evenkeel::cli
