#include <fmt/core.h>

#include "cli/output.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/files.h"
#include "model/words.h"
#include "platforms/simulated/simulated.h"
#include "report/views.h"

namespace evenkeel::cli {

int run_demo(const Options& options) {
  Cluster cluster = simulated::demo_cluster();
  const Scope before(cluster, options.policy);
  const Plan plan = watched_plan(before, options);
  if (options.output == Output::kJson) {
    io::write_standard_output(formats::plan_json(before, plan));
    return 0;
  }
  print(report::plan_view(before, plan), options.output);

  simulated::apply(plan, cluster);
  io::write_standard_output(fmt::format("\nApplied {} to the simulated cluster. Planning again:\n\n",
                                        count_of(plan.moves(), "move")));
  const Scope after(cluster, options.policy);
  print(report::plan_view(after, watched_plan(after, options)), options.output);
  io::write_standard_output("\nTry your own cluster: evenkeel plan --help\n");
  return 0;
}

}  // namespace evenkeel::cli
