#include "cli/stage.h"

#include "cli/live_source.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "service/run.h"

namespace evenkeel::cli {
namespace {

std::unique_ptr<io::Clock> clock_for(const Options& options) {
  if (options.demo) return std::make_unique<io::ManualClock>(io::SystemClock().now());
  return std::make_unique<io::SystemClock>();
}

}  // namespace

platform::Pace pace_for(const Options& options, const platform::Pace& usual) {
  return {options.settle.value_or(usual.settle), options.move_timeout.value_or(usual.step_timeout),
          options.parallel.value_or(usual.parallel),
          options.parallel_per_node.value_or(usual.parallel_per_node)};
}

Stage::Stage(platform::Platform& platform, const Options& options)
    : options_(&options),
      clock_(clock_for(options)),
      // The demo leaves no trace unless it is asked to.
      journal_(options.demo ? options.state_dir : state_folder(options)),
      actuator_(platform.acquire()),
      execution_{platform, *actuator_, journal_, *clock_, pace_for(options, platform.usual_pace()), say} {
  recovered_ = service::recover(execution_, io::Interruption::happened);
}

RunReport Stage::carry_out(const PlanningContext& context, const Plan& plan, bool may_replan) {
  service::Run run(execution_, context, plan, may_replan ? planner_for(*options_) : nullptr);
  service::drive(run, *clock_, io::Interruption::happened);
  RunReport report = run.report();
  report.recovered = recovered_;
  return report;
}

}  // namespace evenkeel::cli
