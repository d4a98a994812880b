#include "service/proposal.h"

#include <fmt/core.h>

#include <utility>

#include "check/checker.h"

namespace evenkeel::service {

ProposalId Proposal::id() const {
  std::string content = cluster.identity;
  for (const Action& action : plan.actions)
    content += fmt::format("\n{} {} {}", action.wave, action.count, describe(step_of(cluster, action)));
  return ProposalId{std::hash<std::string>{}(content)};
}

Proposal propose(Source&& source, const Policy& policy, const Planner& planner) {
  Plan plan = source.plan(policy, planner);
  return {std::move(source).take(), policy, std::move(plan)};
}

Problems validate(const Cluster& cluster, const Policy& policy, const Plan& plan) {
  Problems problems;
  try {
    for (const check::Violation& violation : check::check_plan(PlanningContext(cluster, policy), plan))
      problems.emplace_back(violation.wave, violation.message);
  } catch (const PolicyError& error) {
    problems.emplace_back(0, fmt::format("the plan's settings do not suit this cluster. {}", error.what()));
  }
  return problems;
}

}  // namespace evenkeel::service
