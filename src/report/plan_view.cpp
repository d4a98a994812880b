#include <fmt/core.h>

#include <algorithm>

#include "model/names.h"
#include "model/words.h"
#include "report/views.h"

namespace evenkeel::report {
namespace {

constexpr std::size_t kMostListedActions = 300;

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
  if (!plan.findings.empty()) work += ", " + count_of(std::ssize(plan.findings), "finding");
  return fmt::format("Plan for {}: {}; {}", context.cluster().name, work, outcome(context, plan, states));
}

void add_bounds(const PlanningContext& context, const Plan& plan, Document& document) {
  std::vector<std::string> parts;
  if (plan.fewest_nodes) {
    const std::int64_t in_use = count_in_use(context, positions_after(context.cluster(), plan));
    parts.push_back(fmt::format("{}; no packing has fewer than {}.", count_of(in_use, "node"),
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

void add_actions(const Cluster& cluster, const Plan& plan, Document& document) {
  if (plan.actions.empty()) return;
  Grid grid{{"wave", "action", "", "", "reason"}};
  std::int32_t wave = 0;
  for (const Action& action : plan.actions | std::views::take(kMostListedActions)) {
    auto& row = grid.rows.emplace_back(action_row(cluster, action));
    row.insert(row.begin(),
               Cell{std::exchange(wave, action.wave) == action.wave ? "" : std::to_string(wave)});
  }
  const auto unlisted = std::ssize(plan.actions) - std::ssize(grid.rows);
  document.blocks.emplace_back(Heading{"Actions"});
  document.blocks.emplace_back(std::move(grid));
  if (unlisted > 0)
    document.blocks.emplace_back(
        Paragraph{fmt::format("And {} more. -o json lists them all.", grouped(unlisted))});
}

}  // namespace

Document plan_view(const PlanningContext& context, const Plan& plan) {
  const Cluster& cluster = context.cluster();
  std::vector<BalancedLoads> states{balanced_loads(context, positions_of(cluster))};
  if (plan.moves() > 0) states.push_back(balanced_loads(context, positions_after(cluster, plan)));
  Document document{verdict(context, plan, states)};
  add_provenance(context, document);
  add_bounds(context, plan, document);
  add_loads(context, states, document);
  add_actions(cluster, plan, document);
  if (!plan.findings.empty()) {
    Notes notes;
    for (const Finding& finding : plan.findings) notes.entries.push_back({finding.subject, finding.message});
    document.blocks.emplace_back(Heading{"Findings"});
    document.blocks.emplace_back(std::move(notes));
  }
  return document;
}

}  // namespace evenkeel::report
