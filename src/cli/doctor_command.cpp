#include <algorithm>

#include "cli/commands.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "formats/json_output.h"
#include "report/views.h"

namespace evenkeel::cli {

int run_doctor(const Options& options) {
  Options hurried = options;
  hurried.samples = 1;
  const std::vector<Diagnosis> diagnoses = require_platform(hurried, terminal_host())->diagnose();
  print(options, formats::diagnoses_json(diagnoses), report::doctor_view(diagnoses));
  return std::ranges::count(diagnoses, Health::kBroken, &Diagnosis::health) > 0 ? 1 : 0;
}

}  // namespace evenkeel::cli
