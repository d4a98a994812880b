#pragma once

#include <stdexcept>

#include "planner/planner.h"

/// Puts the independent checker behind the planner, so that a fault in the search cannot reach a cluster.
namespace evenkeel::service {

/// A fault in evenkeel itself, as opposed to one in what it was given.
class Bug : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// Throws Bug unless the independent checker passes the plan.
void require_legal(const PlanningContext& context, const Plan& plan);

/// This is the only way in which a fresh plan reaches a user.
[[nodiscard]] Plan checked_plan(const PlanningContext& context, const planner::Runtime& runtime = {});

}  // namespace evenkeel::service
