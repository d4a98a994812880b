#include "cli/commands.h"
#include "cli/output.h"
#include "cli/source.h"

#include "formats/json_output.h"

#include "planner/planner.h"
#include "report/views.h"

namespace evenkeel::cli {

int run_explain(const Options& options) {
  Source source(options);
  const Cluster& cluster = source.cluster();
  std::vector<Step> subjects;
  for (const WorkloadId id : planner::workloads_meant_by(cluster, options.arguments.front()))
    subjects.push_back({.workload = cluster.workloads[id].name});
  source.fetch_details(subjects);
  const Plan plan = source.plan();
  const PlanningContext context(cluster, options.policy);
  const Explanation explanation = planner::explain(context, plan, options.arguments.front());
  print(options, formats::explanation_json(cluster, explanation),
        report::explanation_view(cluster, explanation));
  return 0;
}

}  // namespace evenkeel::cli
