#pragma once

#include <stdexcept>

#include "planner/planner.h"

namespace evenkeel::service {

/// A fault in evenkeel itself, as opposed to one in what it was given.
class Bug : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// Throws Bug unless the independent checker passes the plan.
void require_legal(const PlanningContext& context, const Plan& plan);

/// The only way in which a plan reaches a user.
[[nodiscard]] Plan checked_plan(const PlanningContext& context, const planner::Runtime& runtime = {});

}  // namespace evenkeel::service
