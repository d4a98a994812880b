#include "service/start.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "planner/planner.h"

namespace evenkeel::service {
namespace {

constexpr std::string_view kStartReason = "asked for with place --start";

WorkloadId id_of_starter(const Cluster& cluster, const std::string& workload) {
  const auto id = cluster.find_workload(workload);
  if (!id) throw PolicyError(fmt::format("place: {} is gone, or on an ignored node.", workload));
  return *id;
}

/// Judges every node, its own included, as for a workload that is new.
FitResult nodes_for_start(Cluster cluster, const Policy& policy, WorkloadId id) {
  cluster.workloads[id].node.reset();
  return planner::rank_nodes(PlanningContext(cluster, policy), id);
}

Plan move_for_start(const Cluster& cluster, WorkloadId id, NodeId to) {
  const NodeId from = cluster.workloads[id].node.value_or(to);
  if (from == to) return {};
  return {.actions = {{.workload = id, .from = from, .node = to, .reason = std::string(kStartReason)}}};
}

}  // namespace

StartChoice choose_start(Connection& connection, const Policy& policy, const std::string& workload) {
  Source source(connection, policy);
  source.fetch_details({{.workload = workload}});
  StartChoice choice{.proposal = {std::move(source).take(), policy}};
  const Cluster& cluster = choice.proposal.cluster;
  // The plan is for this one move, and neither closes nor opens a node.
  Policy& own = choice.proposal.policy;
  own.drain.clear();
  own.open.clear();
  own.allow.push_back(ProtectionKind::kStopped);
  const WorkloadId id = id_of_starter(cluster, workload);
  choice.nodes = nodes_for_start(cluster, policy, id);
  std::erase_if(choice.nodes.possible, [&](NodeId node) {
    const Problems problems = validate(cluster, own, move_for_start(cluster, id, node));
    if (!problems.empty())
      choice.nodes.refusals.push_back({Obstacle::kRule, problems.front().second, {node}});
    return !problems.empty();
  });
  if (!choice.nodes.possible.empty())
    choice.proposal.plan = move_for_start(cluster, id, choice.nodes.possible.front());
  return choice;
}

RunReport start(Execution& execution, const StartChoice& choice, const Policy& policy,
                const std::string& workload, Approver approver) {
  Connection& connection = execution.connection();
  connection.require_may_act("place --start");
  const Proposal& proposal = choice.proposal;
  const std::string node = proposal.cluster.nodes[choice.nodes.possible.front()].name;
  const platform::Environment& environment = connection.environment;
  const auto now = [&] { return environment.clock->now(); };
  RunReport report{.cluster = proposal.cluster.name, .recovered = execution.recovered()};
  if (proposal.plan.actions.empty()) {
    connection.journal().begin_run(proposal.cluster.identity, proposal.cluster.name, std::llround(now()));
  } else {
    platform::prepare_moves(*connection.platform, proposal.cluster, proposal.plan);
    report = execution.execute(proposal, approval_of(proposal, approver));
    if (report.moves(Outcome::kDone) == 0) return report;
  }

  // A move or a question takes time, in which the room may have gone.
  const Source source(connection, policy);
  const Cluster& cluster = source.cluster();
  const WorkloadId id = id_of_starter(cluster, workload);
  const std::optional<NodeId> home = cluster.workloads[id].node;
  if (home != cluster.find_node(node) ||
      std::ranges::count(nodes_for_start(cluster, policy, id).possible, home) == 0) {
    report.shortfall =
        fmt::format("{} was not started, since {} no longer takes it. Try again", workload, node);
    return report;
  }
  if (environment.host.interrupted()) {
    report.shortfall = "it was interrupted";
    return report;
  }
  execution::InFlight flight(execution.actuator(), connection.journal(), environment.host.say,
                             connection.pace.step_timeout);
  flight.launch({.wave = proposal.plan.waves() + 1,
                 .kind = ActionKind::kStart,
                 .workload = workload,
                 .from = node,
                 .node = node,
                 .reason = std::string(kStartReason)},
                now());
  for (flight.poll(now()); flight.size() > 0; flight.poll(now())) {
    environment.clock->sleep(0.5);
    if (environment.host.interrupted()) flight.abandon(now(), false);
  }
  const Entry& entry = report.entries.emplace_back(flight.landed().front().entry);
  report.shortfall =
      entry.outcome == Outcome::kDone ? "" : fmt::format("{}: {}", describe(entry.step), entry.note);
  return report;
}

}  // namespace evenkeel::service
