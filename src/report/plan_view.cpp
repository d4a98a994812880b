#include <fmt/core.h>

#include <algorithm>

#include "model/names.h"
#include "model/words.h"
#include "report/views.h"

namespace evenkeel::report {
namespace {

constexpr std::size_t kMostListedActions = 300;
constexpr std::size_t kMostListedOwners = 8;

std::string outcome(const PlanningContext& context, const Plan& plan,
                    const std::vector<BalancedLoads>& states) {
  const Cluster& cluster = context.cluster();
  const auto change = [&](const std::string& before, const std::string& after) {
    return before == after ? before : before + " → " + after;
  };
  if (context.goal() == Goal::kPack) {
    return "nodes in use " + change(grouped(count_in_use(context, positions_of(cluster))),
                                    grouped(count_in_use(context, positions_after(cluster, plan))));
  }
  std::vector<std::string> parts;
  for (std::size_t metric = 0; metric < context.balanced().size(); ++metric) {
    parts.push_back(cluster.resources[context.balanced()[metric].resource].name + " " +
                    change(points(widest_spread(context, states.front(), metric)),
                           points(widest_spread(context, states.back(), metric))));
  }
  return "spread in points: " + join(parts, ", ");
}

bool leaves_drain_incomplete(const PlanningContext& context, const Plan& plan) {
  const NodeSet used = nodes_in_use(context.cluster(), positions_after(context.cluster(), plan));
  return std::ranges::any_of(used.ids(), [&](NodeId id) { return used[id] && context.role(id).drained; });
}

std::string verdict(const PlanningContext& context, const Plan& plan,
                    const std::vector<BalancedLoads>& states) {
  std::string work = "no moves";
  if (plan.moves() > 0) work = count_of(plan.moves(), "move") + " in " + count_of(plan.waves(), "wave");
  if (const auto count = plan.count(ActionKind::kEvict); count > 0)
    work += ", " + count_of(count, "eviction");
  for (const auto& [kind, words] :
       {std::pair{ActionKind::kPowerOn, "to wake"}, {ActionKind::kPowerOff, "to stop"}}) {
    const auto count = plan.count(kind);
    if (count > 0) work += fmt::format(", {} {}", count_of(count, "node"), words);
  }
  if (leaves_drain_incomplete(context, plan)) work += ", drain incomplete";
  const auto seated =
      std::ranges::count_if(plan.waiting, [](const Fate& fate) { return fate.node.has_value(); });
  if (!context.cluster().assumes.empty() && !plan.waiting.empty())
    work += fmt::format(", room for {} of {} waiting", grouped(seated), grouped(std::ssize(plan.waiting)));
  if (!context.cluster().lost.empty())
    work += fmt::format(", {} lost", grouped(std::ssize(context.cluster().lost)));
  if (!plan.findings.empty()) work += ", " + count_of(std::ssize(plan.findings), "finding");
  return fmt::format("Plan for {}: {}; {}", context.cluster().name, work, outcome(context, plan, states));
}

void add_bounds(const PlanningContext& context, const Plan& plan, Document& document) {
  std::vector<std::string> parts;
  if (plan.fewest_nodes) {
    const std::int64_t in_use = count_in_use(context, positions_after(context.cluster(), plan));
    const std::int64_t awaited = count_awaited(context.cluster(), plan);
    const std::string more =
        awaited > 0 ? fmt::format(", and {} more for waiting work", grouped(awaited)) : "";
    parts.push_back(fmt::format("{}{}; no packing has fewer than {}.", count_of(in_use, "node"), more,
                                grouped(*plan.fewest_nodes)));
  }
  if (plan.fewest_moves.value_or(0) > 0) {
    parts.push_back(fmt::format("{}; no plan has fewer than {}.", count_of(plan.moves(), "move"),
                                grouped(plan.fewest_moves.value_or(0))));
  }
  if (!parts.empty()) document.blocks.emplace_back(Paragraph{join(parts, " ")});
}

std::vector<Cell> action_row(const Cluster& cluster, const Action& action) {
  const Cell kind{std::string(name_of(action.kind))};
  if (action.kind == ActionKind::kGrow)
    return {kind, {action.pool}, {"by " + count_of(action.count, "node")}, {action.reason}};
  const std::string& node = cluster.nodes[action.node].name;
  if (action.kind == ActionKind::kEvict)
    return {kind, {cluster.title(action.workload)}, {"from " + node}, {action.reason}};
  if (action.kind != ActionKind::kMove) return {kind, {node}, {}, {action.reason}};
  return {kind,
          {cluster.title(action.workload)},
          {cluster.nodes[action.from].name + " → " + node},
          {action.reason}};
}

/// Returns an empty text if the platform cannot tell.
std::string cost_in_words(const Cluster& cluster, const std::vector<Action>& actions) {
  std::optional<MoveCost> all;
  for (const Action& action : actions) {
    const MoveCost* cost = move_cost_of(cluster, action);
    if (cost == nullptr) continue;
    const MoveCost before = all.value_or(MoveCost{});
    all = {std::min(kLargestAmount, before.memory + cost->memory),
           std::min(kLargestAmount, before.disk + cost->disk), before.seconds + cost->seconds,
           std::max(before.downtime, cost->downtime), before.is_guess || cost->is_guess};
  }
  if (!all) return {};
  const std::string disk =
      all->disk > 0 ? fmt::format(" and {} of disk", amount_text(all->disk, Unit::kBytes)) : "";
  const std::string down = all->downtime > 0 ? fmt::format(" The longest downtime is about {}.",
                                                           duration_text(static_cast<double>(all->downtime)))
                                             : "";
  return fmt::format("The moves copy {} of memory{}. One after another they take about {}, {}.{}",
                     amount_text(all->memory, Unit::kBytes), disk,
                     duration_text(static_cast<double>(all->seconds)),
                     all->is_guess ? "which is a guess for lack of past moves" : "going by past moves", down);
}

/// Where a plan does more than the drain that was asked for, the two parts are shown apart.
void add_all_actions(const PlanningContext& context, const Plan& plan, Document& document) {
  std::vector<Action> drain;
  std::vector<Action> others;
  for (const Action& action : plan.actions) {
    const NodeId source = takes_a_workload(action.kind) ? action.from : action.node;
    const bool closes_or_takes = action.kind == ActionKind::kClose || takes_a_workload(action.kind);
    (action.for_drain || (closes_or_takes && context.role(source).drained) ? drain : others)
        .push_back(action);
  }
  const auto is_disruptive = [](const Action& action) { return takes_a_workload(action.kind); };
  if (context.policy().drain.empty() || std::ranges::none_of(others, is_disruptive)) {
    add_actions(context.cluster(), plan.actions, "Actions", document);
    return;
  }
  add_actions(context.cluster(), drain, "Actions for the drain", document);
  add_actions(context.cluster(), others, "Actions for other goals", document);
  document.blocks.emplace_back(Paragraph{
      fmt::format("For the drain alone, use: evenkeel drain {}", join(context.policy().drain, " "))});
}

}  // namespace

void add_actions(const Cluster& cluster, const std::vector<Action>& actions, std::string heading,
                 Document& document) {
  if (actions.empty()) return;
  document.blocks.emplace_back(Heading{std::move(heading)});
  std::vector<WorkloadId> taken;
  for (const Action& action : actions) {
    if (takes_a_workload(action.kind)) taken.push_back(action.workload);
  }
  if (const auto owners = owners_of(cluster, taken); owners.size() < taken.size())
    document.blocks.emplace_back(Paragraph{fmt::format("They take {}.", some_of(owners, kMostListedOwners))});
  Grid grid{{"wave", "action", "", "", "reason"}};
  const std::string costs = cost_in_words(cluster, actions);
  if (!costs.empty()) grid.header.insert(grid.header.end() - 1, "takes");
  std::int32_t wave = 0;
  for (const Action& action : actions | std::views::take(kMostListedActions)) {
    auto& row = grid.rows.emplace_back(action_row(cluster, action));
    if (!costs.empty()) {
      const MoveCost* cost = move_cost_of(cluster, action);
      row.insert(row.end() - 1,
                 Cell{cost == nullptr ? "" : duration_text(static_cast<double>(cost->seconds))});
    }
    row.insert(row.begin(),
               Cell{std::exchange(wave, action.wave) == action.wave ? "" : std::to_string(wave)});
  }
  const auto unlisted = std::ssize(actions) - std::ssize(grid.rows);
  document.blocks.emplace_back(std::move(grid));
  if (unlisted > 0)
    document.blocks.emplace_back(
        Paragraph{fmt::format("And {} more. -o json lists them all.", grouped(unlisted))});
  if (!costs.empty()) document.blocks.emplace_back(Paragraph{costs});
}

Document plan_view(const PlanningContext& context, const Plan& plan) {
  const Cluster& cluster = context.cluster();
  std::vector<BalancedLoads> states{balanced_loads(context, positions_of(cluster))};
  if (plan.moves() > 0) states.push_back(balanced_loads(context, positions_after(cluster, plan)));
  Document document{verdict(context, plan, states)};
  add_provenance(context, document);
  add_bounds(context, plan, document);
  add_bill(context, positions_with_waiting_work(cluster, plan), document);
  add_loads(context, states, document);
  add_all_actions(context, plan, document);
  add_fates(cluster, plan.waiting, "Waiting work", document);
  add_assumptions(cluster, document);
  if (!plan.findings.empty()) {
    Notes notes;
    for (const Finding& finding : plan.findings) {
      notes.entries.push_back({by_owner(cluster, finding.subject, finding.mentions),
                               by_owner(cluster, finding.message, finding.mentions)});
    }
    document.blocks.emplace_back(Heading{"Findings"});
    document.blocks.emplace_back(std::move(notes));
  }
  return document;
}

}  // namespace evenkeel::report
