#include "service/execution.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "service/maintenance_mode.h"
#include "service/run.h"

namespace evenkeel::service {

Execution::Execution(Connection& connection, bool lingers)
    : connection_(&connection),
      journal_(&connection.journal()),
      lingers_(lingers),
      actuator_(connection.platform->acquire()) {
  recover();
}

execution::ExecutionContext Execution::context() const {
  const platform::Environment& environment = connection_->environment;
  return {*connection_->platform,
          *actuator_,
          *journal_,
          *environment.clock,
          connection_->pace,
          environment.host.say,
          lingers_ ? lingering_.get() : nullptr};
}

void Execution::recover() {
  const platform::Host& host = connection_->environment.host;
  // What was lingering is unfinished in the journal, and is adopted from there.
  lingering_ =
      std::make_unique<execution::InFlight>(*actuator_, *journal_, host.say, connection_->pace.step_timeout);
  recovered_ = service::recover(context(), host.interrupted);
}

RunReport Execution::execute(const Proposal& proposal, const Approval& approval,
                             const Supervision& supervision) {
  connection_->require_may_act("this command");
  if (supervision.replanner || std::ranges::any_of(proposal.plan.actions, takes_a_workload, &Action::kind))
    connection_->require_may_move();
  if (!proposal.cluster.assumes.empty())
    throw PolicyError("this plan is for a scenario, not for the cluster. Nothing was done.");
  if (approval.proposal != proposal.id()) throw PolicyError("another plan was approved. Nothing was done.");
  if (const Problems problems = validate(proposal.cluster, proposal.policy, proposal.plan); !problems.empty())
    throw PolicyError(fmt::format("{}. Nothing was done.", problems.front().second));

  const platform::Environment& environment = connection_->environment;
  Run run(context(), proposal.context(), proposal.plan, supervision.replanner);
  const auto& interrupted = supervision.interrupted ? supervision.interrupted : environment.host.interrupted;
  drive(run, supervision.pause_clock == nullptr ? *environment.clock : *supervision.pause_clock, interrupted);
  RunReport report = run.report();
  report.recovered = recovered_;
  try {
    if (connection_->platform->mover() != nullptr && !report.entries.empty()) {
      state::MoveLog log(connection_->platform->state_store(), std::llround(environment.clock->now()));
      run.record(log);
      log.save();
    }
    if (!interrupted()) finish_drains(*this, proposal, report);
  } catch (const InputError& error) {
    // What the run has done must still be reported.
    if (report.shortfall.empty()) report.shortfall = error.what();
  }
  return report;
}

std::vector<Entry> dry_run(const Proposal& proposal, Connection& connection) {
  std::vector<Entry> entries;
  for (const Action& action : proposal.plan.actions) {
    Entry& entry = entries.emplace_back(Entry{.step = step_of(proposal.cluster, action)});
    entry.note = connection.platform->dry_run(entry.step);
  }
  return entries;
}

}  // namespace evenkeel::service
