#include "cli/commands.h"
#include "cli/output.h"
#include "cli/saved_plan.h"
#include "cli/source.h"
#include "formats/json_output.h"
#include "report/views.h"

namespace evenkeel::cli {

int run_check(const Options& options) {
  Options as_saved = options;
  const formats::SavedPlan saved = load_plan(as_saved);
  Source source(as_saved);
  source.fetch_details(saved.steps);
  const Cluster& cluster = source.cluster();
  const Resolved verdict = judge(saved, cluster, as_saved.policy);
  print(options, formats::verdict_json(verdict.problems), report::verdict_view(cluster, verdict));
  return verdict.problems.empty() ? 0 : 1;
}

}  // namespace evenkeel::cli
