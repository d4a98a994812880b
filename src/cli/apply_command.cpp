#include <fmt/core.h>

#include <optional>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/descheduling.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/saved_plan.h"
#include "cli/stage.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "report/views.h"
#include "service/run.h"

namespace evenkeel::cli {
namespace {

Plan legal_saved_plan(const formats::SavedPlan& saved, const Cluster& cluster, const Options& options) {
  Resolved verdict = judge(saved, cluster, options.policy);
  if (verdict.problems.empty()) return std::move(verdict.plan);
  std::vector<std::string> reasons;
  for (const auto& problem : verdict.problems) reasons.push_back(problem.second);
  throw PolicyError(
      fmt::format("{} is refused on {}: {}. Nothing was moved. Plan again on the cluster as it is now.",
                  options.arguments.front(), cluster.name, some_of(reasons, 2)));
}

int dry_run(platform::Platform& platform, const Cluster& cluster, const Plan& plan, const Options& options) {
  std::vector<Entry> entries;
  bool refused = false;
  for (const Action& action : plan.actions) {
    Entry& entry = entries.emplace_back(Entry{.step = step_of(cluster, action)});
    entry.note = platform.dry_run(entry.step);
    refused = refused || !entry.note.empty();
  }
  print(options, formats::dry_run_json(entries), report::dry_run_view(entries));
  return refused ? 1 : 0;
}

void seek_approval(const Options& options, const Plan& plan, bool may_replan) {
  if (may_replan && plan.moves() > 0) {
    say(fmt::format("If the cluster changes meanwhile, evenkeel plans again, with at most {} more.",
                    count_of(service::spare_moves(plan.moves()), "move")));
  }
  require_approval(options, "Apply this plan?");
}

/// A saved plan changes the options.
int apply_with(Options options) {
  std::optional<formats::SavedPlan> saved;
  if (!options.arguments.empty()) saved = load_plan(options);
  if (!options.dry_run) require_known_filters(options.kubernetes.descheduling);
  const auto platform = require_platform(options, terminal_host());

  // The turn comes before the plan, which must not rest on a cluster that another run is changing.
  std::optional<Stage> stage;
  if (!options.dry_run && (options.auto_approve || io::input_is_terminal())) {
    for (const std::string& line : stage.emplace(*platform, options).recovered())
      say("Recovery " + line + ".");
  }
  service::Observer observer(*platform, options.policy, io::SystemClock().now());
  const Cluster& cluster = observer.cluster();
  if (saved) observer.fetch_details(saved->steps);
  const Plan plan = saved ? legal_saved_plan(*saved, cluster, options) : observer.plan(planner_for(options));
  const PlanningContext context(cluster, options.policy);
  show(options, report::plan_view(context, plan));

  if (!plan.actions.empty()) {
    if (const std::string way = platform->prepare(cluster, plan); !way.empty()) say(way);
  }
  if (options.dry_run) return dry_run(*platform, cluster, plan, options);
  // Without its policy, a plan does not say what to aim for instead.
  const bool may_replan = !saved || saved->has_policy;
  if (!plan.actions.empty()) seek_approval(options, plan, may_replan);
  const RunReport report =
      stage ? stage->carry_out(context, plan, may_replan)
            : RunReport{.cluster = cluster.name, .shortfall = service::drain_left(context)};
  print(options, formats::run_json(report), report::run_view(report));
  return report.shortfall.empty() ? 0 : 1;
}

}  // namespace

int run_apply(const Options& options) { return apply_with(options); }

}  // namespace evenkeel::cli
