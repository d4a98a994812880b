#pragma once

#include <string>
#include <vector>

#include "model/planning_context.h"
#include "model/step.h"

namespace evenkeel::execution {

/// A step, with what was true of it when it was approved.
struct Task {
  Step step;
  bool within_max_load = false;
};

[[nodiscard]] std::vector<Task> tasks_of(const PlanningContext& context, const Plan& plan);

/// One wave, judged against a fresh observation.
struct Admission {
  std::vector<Task> ready;
  /// Held back by something that passes by itself, such as a spent budget.
  std::vector<Task> deferred;
  /// If set, the wave is no longer legal. Otherwise `deferred` waits for `delay`.
  std::string objection;
  std::string delay;
};

[[nodiscard]] Admission admit(const PlanningContext& context, const std::vector<Task>& wave);

}  // namespace evenkeel::execution
