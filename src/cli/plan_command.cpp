#include "cli/commands.h"
#include "cli/output.h"
#include "cli/source.h"

#include "formats/json_output.h"
#include "io/os/files.h"
#include "report/views.h"

namespace evenkeel::cli {
namespace {

Output output_for(const std::string& path) {
  if (path.ends_with(".html")) return Output::kHtml;
  return path.ends_with(".md") ? Output::kMarkdown : Output::kJson;
}

}  // namespace

int run_plan(const Options& options) {
  Source source(options);
  const Plan plan = source.plan();
  const PlanningContext context(source.cluster(), options.policy);
  const auto as = [&](Output output) {
    return output == Output::kJson ? formats::plan_json(context, plan)
                                   : render(report::plan_view(context, plan), output);
  };
  if (!options.out.empty()) save(options, as(output_for(options.out)));
  io::write_standard_output(as(options.output));
  return options.detailed_exit_code && !plan.actions.empty() ? 2 : 0;
}

}  // namespace evenkeel::cli
