#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

#include "daemon/view.h"
#include "model/names.h"
#include "model/planning_context.h"

namespace evenkeel::daemon {
namespace {

class Metrics {
 public:
  /// Starts a family. One whose name ends in `_total` is a counter.
  Metrics& family(const std::string& name, std::string help) {
    families_.push_back(
        {"evenkeel_" + name, std::move(help),
         name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge});
    return *this;
  }

  template <typename Number>
  void add(Number value, std::vector<prometheus::ClientMetric::Label> labels = {}) {
    prometheus::ClientMetric& metric = families_.back().metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
  }

  [[nodiscard]] std::string text() {
    std::erase_if(families_, [](const prometheus::MetricFamily& own) { return own.metric.empty(); });
    return prometheus::TextSerializer().Serialize(families_);
  }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

double ratio(Share share) { return static_cast<double>(share) / kFull; }

void add_cluster(const Planned& planned, Metrics& metrics) {
  const Cluster& cluster = planned.cluster;
  const PlanningContext context(cluster, planned.policy);
  const BalancedLoads load = balanced_loads(context, positions_of(cluster));
  const auto resource = [&](std::size_t metric) {
    return cluster.resources[context.balanced()[metric].resource].name;
  };
  metrics.family("planned_moves", "Moves in the latest plan.").add(planned.plan.moves());
  metrics.family("findings", "Problems that the latest plan leaves.").add(planned.plan.findings.size());
  metrics.family("waiting_workloads", "Workloads that wait for a node.")
      .add(std::ranges::count_if(cluster.workloads, [](const Workload& workload) { return !workload.node; }));
  metrics.family("nodes", "Nodes by power state.");
  for (std::size_t at = 0; at < names(Power{}).size(); ++at) {
    metrics.add(std::ranges::count(cluster.nodes, static_cast<Power>(at), &Node::power),
                {{"power", std::string(names(Power{}).at(at))}});
  }
  metrics.family("spread_ratio", "The highest load less the lowest, among a pool's open nodes.");
  for (const BalanceGroup& pool : context.node_sets()) {
    for (std::size_t metric = 0; metric < load.size(); ++metric) {
      metrics.add(
          ratio(extent_of(cluster, load[metric], context.balanced()[metric].resource, pool.open).spread()),
          {{"pool", pool.name}, {"resource", resource(metric)}});
    }
  }
  metrics.family("node_load_ratio", "A node's load, as it is balanced.");
  for (const NodeId id : cluster.nodes.ids()) {
    for (std::size_t metric = 0; metric < load.size(); ++metric) {
      if (const auto share = known_share(context, load, metric, id))
        metrics.add(ratio(*share), {{"node", cluster.nodes[id].name}, {"resource", resource(metric)}});
    }
  }
}

}  // namespace

std::string metrics_text(const View& view) {
  Metrics metrics;
  metrics.family("role", "One for what this copy is doing.");
  for (std::size_t at = 0; at <= index(Role::kAwaitingApproval); ++at) {
    metrics.add(at == index(view.shown_role()) ? 1 : 0,
                {{"role", std::string(word_for(static_cast<Role>(at)))}});
  }
  metrics.family("plan_awaits_approval", "One while a plan is held for someone to approve.")
      .add(view.awaits_approval() ? 1 : 0);
  metrics.family("rounds_total", "Rounds that have ended.").add(view.rounds);
  metrics.family("failed_rounds_total", "Rounds that ended in an error.").add(view.failed_rounds);
  metrics.family("round_duration_seconds", "How long the last round took.").add(view.round_seconds);
  metrics.family("last_plan_timestamp_seconds", "When the latest plan was made.").add(view.planned_at);
  metrics.family("placed_total", "New workloads that the scheduler has placed.").add(view.placed);
  metrics.family("turned_away_total", "Times that the scheduler has told a workload why it must wait.")
      .add(view.unschedulable);
  metrics.family("actions_total", "Actions by how they ended.");
  // Present from the start, so that the first failure shows as an increase.
  auto actions = view.actions;
  for (std::size_t kind = 0; kind < names(ActionKind{}).size(); ++kind) {
    for (const Outcome outcome : {Outcome::kDone, Outcome::kMissed, Outcome::kFailed})
      actions.try_emplace({static_cast<ActionKind>(kind), outcome});
  }
  for (const auto& [key, count] : actions)
    metrics.add(count,
                {{"kind", std::string(name_of(key.first))}, {"outcome", std::string(name_of(key.second))}});
  double kwh = 0;
  for (const NodeEnergy& account : view.energy) kwh += account.saved_kwh;
  metrics.family("energy_saved_joules", "What stopped nodes have saved, as far back as the journal goes.")
      .add(kwh * 3.6e6);
  if (view.planned) add_cluster(*view.planned, metrics);
  return metrics.text();
}

}  // namespace evenkeel::daemon
