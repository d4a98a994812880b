#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/source.h"
#include "formats/json_output.h"
#include "io/os/files.h"
#include "planner/explain/fit_analysis.h"
#include "planner/planner.h"
#include "report/document.h"

namespace evenkeel::cli {

int run_place(const Options& options) {
  if (!options.new_workload || options.new_workload->millicores == 0 || options.new_workload->memory == 0) {
    throw PolicyError("place: give the size, as in: evenkeel place --cpus 2 --memory 4Gi");
  }
  const Source source(options);
  const Cluster& cluster = source.cluster();
  const PlanningContext context(cluster, options.policy);
  const auto new_workload = cluster.find_workload(NewWorkload::kName);
  if (!new_workload)
    throw PolicyError(
        "place needs a live cluster or its dump, since a snapshot holds no rules for new work.");
  const FitResult nodes = planner::rank_nodes(context, *new_workload);
  if (options.output == Output::kJson) io::write_standard_output(formats::placement_json(cluster, nodes));
  if (nodes.possible.empty()) {
    throw PolicyError(fmt::format("no node takes it: {}. Free some room, or ask for less.",
                                  planner::describe(cluster, nodes)));
  }
  if (options.output == Output::kText)
    io::write_standard_output(report::printable(cluster.nodes[nodes.possible.front()].name) + "\n");
  return 0;
}

}  // namespace evenkeel::cli
