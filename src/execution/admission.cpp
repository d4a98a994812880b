#include "execution/admission.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "check/checker.h"

namespace evenkeel::execution {
namespace {

/// Returns what the move must wait for. If that is nothing, the move is charged to its budgets.
std::string delay_of(const PlanningContext& context, const Action& move,
                     std::map<BudgetId, std::int32_t>& spent) {
  const Cluster& cluster = context.cluster();
  const auto& budgets = cluster.profile_of(move.workload).budgets;
  for (const BudgetId id : budgets) {
    if (spent[id] >= cluster.budgets[id].per_wave)
      return cluster.budgets[id].words + " allows no more for now";
  }
  const auto holds = move.kind == ActionKind::kMove
                         ? context.holds(move.workload, move.from)
                         : context.holds_against_eviction(move.workload, move.from);
  const auto passes = [](const Protection& hold) { return hold.kind == ProtectionKind::kDrainOnly; };
  if (!holds.empty() && std::ranges::all_of(holds, passes)) return describe(holds);
  for (const BudgetId id : budgets) ++spent[id];
  return {};
}

}  // namespace

std::vector<Task> tasks_of(const PlanningContext& context, const Plan& plan) {
  std::vector<Task> tasks;
  tasks.reserve(plan.actions.size());
  for (const Action& action : plan.actions) tasks.push_back({step_of(context.cluster(), action)});
  return tasks;
}

Admission admit(const PlanningContext& context, const std::vector<Task>& wave) {
  Admission admission;
  Plan ready;
  std::map<BudgetId, std::int32_t> spent;
  for (const Task& task : wave) {
    const Resolved resolved = resolve(context.cluster(), {task.step});
    if (!resolved.problems.empty()) return {.objection = resolved.problems.front().second};
    const Action& action = resolved.plan.actions.front();
    const std::string delay = takes_a_workload(action.kind) ? delay_of(context, action, spent) : "";
    if (delay.empty()) {
      ready.actions.push_back(action);
      admission.ready.push_back(task);
    } else {
      admission.deferred.push_back(task);
      admission.delay = fmt::format("{}: {}", task.step.workload, delay);
    }
  }
  if (const auto violations = check::check_wave(context, ready); !violations.empty())
    admission.objection = violations.front().message;
  return admission;
}

}  // namespace evenkeel::execution
