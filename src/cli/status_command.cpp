#include "cli/commands.h"
#include "cli/output.h"
#include "cli/source.h"
#include "formats/json_output.h"
#include "io/os/files.h"
#include "planner/planner.h"
#include "report/views.h"

namespace evenkeel::cli {

int run_status(const Options& options) {
  const Source source(options, false);
  const PlanningContext context(source.cluster(), options.policy);
  const Status status = planner::status_of(context);
  if (options.output == Output::kJson) {
    io::write_standard_output(formats::status_json(context, status));
  } else {
    print(report::status_view(context, status), options.output);
  }
  return 0;
}

}  // namespace evenkeel::cli
