#include "cli/commands.h"
#include "cli/output.h"
#include "cli/source.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"

#include "planner/planner.h"
#include "report/views.h"

namespace evenkeel::cli {

int run_explain(const Options& options) {
  const Cluster cluster = observe(options);
  const Scope scope(cluster, options.policy);
  const Explanation explanation =
      planner::explain(scope, watched_plan(scope, options), options.arguments.front());
  print(options, formats::explanation_json(cluster, explanation),
        report::explanation_view(cluster, explanation));
  return 0;
}

}  // namespace evenkeel::cli
