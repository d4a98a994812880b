#include "planner/questions/fates.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/words.h"
#include "planner/explain/fit_analysis.h"
#include "planner/steps/round.h"

namespace evenkeel::planner {
namespace {

/// Words the fates that have a node.
void say_when(const PlanningContext& context, const Plan& plan, std::vector<Fate>& fates) {
  const Cluster& cluster = context.cluster();
  Table<NodeId, std::int32_t> freed_in(cluster.nodes.size());
  Table<NodeId, std::int32_t> opened_in(cluster.nodes.size());
  Table<RuleId, std::int32_t> changed_in(cluster.rules.size());
  Positions fullest = positions_of(cluster);
  for (const Action& action : plan.actions) {
    if (action.kind == ActionKind::kOpen || action.kind == ActionKind::kPowerOn)
      opened_in[action.node] = action.wave;
    if (action.kind != ActionKind::kMove) continue;
    freed_in[action.from] = action.wave;
    for (const Membership& member : cluster.profile_of(action.workload).memberships)
      changed_in[member.rule] = action.wave;
  }
  // A node's waiting work needs the moves only if it does not fit beside all that is there or will arrive.
  for (const Fate& fate : fates) fullest[fate.workload] = fate.node;
  NodeSet needs_moves(cluster.nodes.size());
  for (const LoadMetric metric : context.fitted()) {
    Table<NodeId, Amount> load = loads(cluster, fullest, metric);
    for (const Action& action : plan.actions) {
      if (action.kind == ActionKind::kMove) load[action.node] += amount_of(cluster, action.workload, metric);
    }
    for (const NodeId id : load.ids())
      needs_moves[id] = needs_moves[id] || load[id] > cluster.nodes[id].capacity[metric.resource];
  }
  for (Fate& fate : fates) {
    if (!fate.node) continue;
    std::int32_t wave = std::max(opened_in[*fate.node], needs_moves[*fate.node] ? freed_in[*fate.node] : 0);
    for (const Membership& member : cluster.profile_of(fate.workload).memberships) {
      if (cluster.rules[member.rule].hard()) wave = std::max(wave, changed_in[member.rule]);
    }
    fate.reason = wave == 0 ? "fits now" : fmt::format("fits after wave {}", wave);
  }
}

/// Finds the resource of which no node could offer a workload enough, even if all that may move had left it.
class Shortage {
 public:
  explicit Shortage(const PlanningContext& context) : context_(context) {
    const Cluster& cluster = context.cluster();
    Positions held = positions_of(cluster);
    for (const WorkloadId id : held.ids()) {
      if (const auto node = held[id]; node && cluster.work_moves && context.holds(id, *node).empty())
        held[id].reset();
    }
    for (const LoadMetric metric : context.fitted()) fixed_.push_back(loads(cluster, held, metric));
  }

  /// The text is empty if no one resource is to blame.
  [[nodiscard]] std::string of(WorkloadId workload) const {
    const Cluster& cluster = context_.cluster();
    std::vector<NodeId> eligible;
    for (const NodeId id : cluster.nodes.ids()) {
      const auto passes = [&](FilterId filter) { return cluster.filters[filter].allowed[id]; };
      if (context_.role(id).refusal.empty() &&
          std::ranges::all_of(cluster.profile_of(workload).filters, passes))
        eligible.push_back(id);
    }
    for (std::size_t at = 0; at < fixed_.size() && !eligible.empty(); ++at) {
      const LoadMetric metric = context_.fitted()[at];
      Amount most = 0;
      for (const NodeId id : eligible)
        most = std::max(most, cluster.nodes[id].capacity[metric.resource] - fixed_[at][id]);
      const Amount needed = amount_of(cluster, workload, metric);
      if (needed <= most) continue;
      const Resource& resource = cluster.resources[metric.resource];
      const bool another_could = std::ranges::any_of(cluster.nodes.ids(), [&](NodeId id) {
        return context_.role(id).refusal.empty() &&
               needed <= cluster.nodes[id].capacity[metric.resource] - fixed_[at][id];
      });
      return fmt::format("needs {}{}; the most that any node {}can free is {}",
                         amount_text(needed, resource.unit),
                         metric.resource == kCpu ? "" : " of " + resource.name,
                         another_could ? "it may use " : "", amount_text(most, resource.unit));
    }
    return {};
  }

 private:
  const PlanningContext& context_;
  std::vector<Table<NodeId, Amount>> fixed_;
};

/// Words the fates that have no node more sharply, where it can.
void say_what_lacks(const PlanningContext& context, std::vector<Fate>& fates) {
  if (std::ranges::all_of(fates, [](const Fate& fate) { return fate.node.has_value(); })) return;
  const Shortage shortage(context);
  std::map<ProfileId, std::string> known;
  for (Fate& fate : fates) {
    if (fate.node || unjudged(context.cluster().profile_of(fate.workload)) != nullptr) continue;
    const auto [at, fresh] = known.try_emplace(context.cluster().workloads[fate.workload].profile);
    if (fresh) at->second = shortage.of(fate.workload);
    if (!at->second.empty()) fate.reason = at->second;
  }
}

}  // namespace

std::vector<Fate> fates_after(const Plan& plan, FitAnalysis& analysis) {
  std::vector<Fate> fates = analysis.seat_waiting_work();
  if (fates.empty()) return fates;
  say_when(analysis.mapping().context(), plan, fates);
  say_what_lacks(analysis.mapping().context(), fates);
  return fates;
}

std::vector<Fate> fates_after(const Plan& plan, const PlanningContext& context) {
  if (std::ranges::all_of(context.cluster().workloads,
                          [](const Workload& own) { return own.node.has_value(); }))
    return {};
  Cluster end = context.cluster();
  for (const Action& action : plan.actions) {
    if (action.kind == ActionKind::kMove) end.workloads[action.workload].node = action.node;
    if (action.kind == ActionKind::kClose) end.nodes[action.node].closure = our_closure(kForSpare);
    if (action.kind == ActionKind::kOpen) end.nodes[action.node].closure.reset();
    if (action.kind == ActionKind::kPowerOff) end.nodes[action.node].power = Power::kOff;
    if (action.kind != ActionKind::kPowerOn) continue;
    Node& woken = end.nodes[action.node];
    woken.power = Power::kOn;
    if (woken.is_spare()) woken.closure.reset();
    if (context.cluster().default_figure == Figure::kMeasured) woken.own_use = Reading{};
  }
  const PlanningContext afterwards(end, context.policy());
  std::vector<Fate> fates = fates_as_it_stands(afterwards);
  say_when(context, plan, fates);
  say_what_lacks(afterwards, fates);
  return fates;
}

std::vector<Fate> fates_as_it_stands(const PlanningContext& context) {
  const ProblemMapping mapping(context, positions_of(context.cluster()));
  search::Placement placement = starting_placement(mapping);
  return FitAnalysis(mapping, placement).seat_waiting_work();
}

}  // namespace evenkeel::planner
