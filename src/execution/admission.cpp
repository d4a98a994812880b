#include "execution/admission.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "check/checker.h"

namespace evenkeel::execution {
namespace {

/// For each action, whether its destination is still within `--max-load` once it has arrived.
std::vector<bool> within_max_load(const PlanningContext& context, const std::vector<Action>& actions) {
  const Cluster& cluster = context.cluster();
  std::vector<bool> within(actions.size(), true);
  for (const LoadMetric metric : context.limited()) {
    Table<NodeId, Amount> load = loads(cluster, positions_of(cluster), metric);
    std::size_t departed = 0;
    for (std::size_t at = 0; at < actions.size(); ++at) {
      const Action& move = actions[at];
      for (; actions[departed].wave != move.wave; ++departed) {
        const Action& done = actions[departed];
        if (done.kind == ActionKind::kMove) load[done.from] -= amount_of(cluster, done.workload, metric);
      }
      if (move.kind != ActionKind::kMove) continue;
      const Amount amount = amount_of(cluster, move.workload, metric);
      const Amount capacity = cluster.nodes[move.node].capacity[metric.resource];
      load[move.node] += amount;
      if (amount > 0 && load[move.node] > amount_within(context.policy().max_load, capacity))
        within[at] = false;
    }
  }
  return within;
}

/// What the move must wait for, if anything. Otherwise its budgets are charged.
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

std::string objection_to(const PlanningContext& context, const Plan& plan, const std::vector<Task>& tasks) {
  for (const check::Violation& violation : check::check_plan(context, plan)) {
    // How a rule ends is a matter for the whole plan, which has been checked.
    if (violation.offence != check::Offence::kWorse) return violation.message;
  }
  const std::vector<bool> within = within_max_load(context, plan.actions);
  for (std::size_t at = 0; at < tasks.size(); ++at) {
    const Step& step = tasks[at].step;
    if (tasks[at].within_max_load && !within[at]) {
      return fmt::format("{} would now fill {} beyond --max-load", step.workload, step.node);
    }
  }
  return {};
}

}  // namespace

std::vector<Task> tasks_of(const PlanningContext& context, const Plan& plan) {
  const std::vector<bool> within = within_max_load(context, plan.actions);
  std::vector<Task> tasks;
  for (const Action& action : plan.actions) {
    tasks.push_back({step_of(context.cluster(), action), within[tasks.size()]});
  }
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
  admission.objection = objection_to(context, ready, admission.ready);
  return admission;
}

}  // namespace evenkeel::execution
