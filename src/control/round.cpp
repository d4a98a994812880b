#include "control/round.h"

#include <fmt/core.h>

#include "check/checker.h"

namespace evenkeel::control {

void require_legal(const Scope& scope, const Plan& plan) {
  const auto violations = check::check_plan(scope, plan);
  if (violations.empty()) return;
  throw Bug(fmt::format("the plan failed its own check and is withheld ({})", violations.front().message));
}

Plan checked_plan(const Scope& scope, const planner::Runtime& runtime) {
  Plan plan = planner::make_plan(scope, runtime);
  require_legal(scope, plan);
  return plan;
}

}  // namespace evenkeel::control
