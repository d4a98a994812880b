#pragma once

#include <string>
#include <vector>

#include "model/planning_context.h"
#include "model/step.h"

/// Admission judges each wave of an approved plan against a fresh observation, right before the wave starts.
namespace evenkeel::execution {

/// A step that has yet to start.
struct Task {
  Step step;
};

/// The plan's actions by name, in order, so that they outlive the context's cluster.
[[nodiscard]] std::vector<Task> tasks_of(const PlanningContext& context, const Plan& plan);

struct Admission {
  std::vector<Task> ready;
  /// The tasks that are held back by something that passes by itself, such as a spent budget.
  std::vector<Task> deferred;
  /// If set, why the wave is no longer legal. Nothing of it may start then.
  std::string objection;
  /// What the deferred tasks wait for.
  std::string delay;
};

/// Splits the wave into what may start now and what must wait, and has the checker judge the former.
[[nodiscard]] Admission admit(const PlanningContext& context, const std::vector<Task>& wave);

}  // namespace evenkeel::execution
