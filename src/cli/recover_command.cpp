#include "cli/commands.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/stage.h"
#include "cli/terminal.h"
#include "formats/json_output.h"
#include "report/views.h"

namespace evenkeel::cli {

int run_recover(const Options& options) {
  const auto platform = require_platform(options, terminal_host());
  const Stage stage(*platform, options);
  print(options, formats::recovery_json(stage.recovered()), report::recovery_view(stage.recovered()));
  return 0;
}

}  // namespace evenkeel::cli
