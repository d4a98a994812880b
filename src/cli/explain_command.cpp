#include "cli/output.h"
#include "cli/source.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/files.h"
#include "planner/planner.h"
#include "report/views.h"

namespace evenkeel::cli {

int run_explain(const Options& options) {
  const Cluster cluster = observe(options);
  const Scope scope(cluster, options.policy);
  const Explanation explanation = planner::explain(scope, watched_plan(scope, options), options.subject);
  if (options.output == Output::kJson) {
    io::write_standard_output(formats::explanation_json(cluster, explanation));
  } else {
    print(report::explanation_view(cluster, explanation), options.output);
  }
  return 0;
}

}  // namespace evenkeel::cli
