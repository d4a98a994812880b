#include "service/checked_plan.h"

#include <fmt/core.h>

#include "check/checker.h"

namespace evenkeel::service {

void require_legal(const PlanningContext& context, const Plan& plan) {
  const auto violations = check::check_plan(context, plan);
  if (violations.empty()) return;
  throw Bug(fmt::format("the plan failed its own check and is withheld ({})", violations.front().message));
}

Plan checked_plan(const PlanningContext& context, const planner::Runtime& runtime) {
  Plan plan = planner::make_plan(context, runtime);
  require_legal(context, plan);
  return plan;
}

}  // namespace evenkeel::service
