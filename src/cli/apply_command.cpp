#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/os/machine.h"
#include "io/os/signals.h"
#include "report/views.h"
#include "service/advice.h"
#include "service/execution.h"
#include "service/run.h"
#include "service/saved_plan.h"

namespace evenkeel::cli {
namespace {

int show_dry_run(const Options& options, const service::Proposal& proposal, service::Connection& connection) {
  const std::vector<Entry> entries = service::dry_run(proposal, connection);
  print(options, formats::dry_run_json(entries), report::dry_run_view(entries));
  return std::ranges::all_of(entries, &std::string::empty, &Entry::note) ? 0 : 1;
}

service::Approval seek_approval(const Options& options, const service::Proposal& proposal, bool may_replan) {
  const Plan& plan = proposal.plan;
  if (plan.actions.empty()) return approval_of(proposal, service::Approver::kCommandLine);
  if (may_replan && plan.moves() > 0) {
    say(fmt::format("If the cluster changes meanwhile, evenkeel plans again, with at most {} more.",
                    count_of(service::spare_moves(plan.moves()), "move")));
  }
  return approval_of(proposal, require_approval(options, "Apply this plan?"));
}

/// Carries out the saved plan, or else a fresh one.
int carry_out(Options& options, const std::optional<formats::SavedPlan>& saved) {
  const config::ActingOptions& acting = options.shared.acting;
  const Policy& policy = options.shared.policy;
  const service::Planner planner = planner_for(options);
  if (!acting.dry_run) service::require_may_move(options.shared);
  service::Connection connection = connect(options);

  // The lock comes before the plan, which must not rest on a cluster that another run is changing.
  std::optional<io::Interruption> interruption;
  std::optional<service::Execution> execution;
  if (!acting.dry_run && (acting.auto_approve || io::input_is_terminal())) {
    interruption.emplace();
    for (const std::string& line : execution.emplace(connection).recovered()) say("Recovery " + line + ".");
  }
  const service::Proposal proposal = watched_proposal(options, [&](const service::Planner& watched) {
    return saved ? service::propose_saved(*saved, options.arguments().front(), {connection, policy}, policy)
                 : service::propose_with_advice({connection, policy}, options.shared, watched);
  });
  const PlanningContext context = proposal.context();
  show(options, report::plan_view(context, proposal.plan));
  if (policy.only_drains) service::require_complete(options.drain, proposal);
  if (!proposal.plan.actions.empty()) {
    const std::string way = platform::prepare_moves(*connection.platform, proposal.cluster, proposal.plan);
    if (!way.empty()) say(way);
  }
  if (acting.dry_run) return show_dry_run(options, proposal, connection);

  // Without its policy, a plan does not say what to aim for instead.
  const bool may_replan = !saved || saved->has_policy;
  const service::Approval approval = seek_approval(options, proposal, may_replan);
  const RunReport report =
      execution ? execution->execute(proposal, approval, {may_replan ? planner : nullptr})
                : RunReport{.cluster = proposal.cluster.name, .shortfall = service::drain_left(context)};
  print(options, formats::run_json(report), report::run_view(report));
  return report.shortfall.empty() ? 0 : 1;
}

}  // namespace

int run_apply(Options& options) {
  if (options.arguments().empty()) return carry_out(options, std::nullopt);
  return carry_out(options, service::load_plan(options.arguments().front(), options.shared));
}

int run_drain(Options& options) {
  options.drain.nodes = options.arguments();
  options.shared.policy = service::policy_for(options.drain, options.shared.policy);
  return carry_out(options, std::nullopt);
}

int run_recover(Options& options) {
  service::require_named_cluster(options.shared);
  service::Connection connection = connect(options);
  const io::Interruption interruption;
  const service::Execution execution(connection);
  print(options, formats::recovery_json(execution.recovered()), report::recovery_view(execution.recovered()));
  return 0;
}

}  // namespace evenkeel::cli
