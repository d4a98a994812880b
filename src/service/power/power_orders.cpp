#include "service/power/power_orders.h"

#include <algorithm>
#include <span>

#include "power/powered.h"

namespace evenkeel::service {
namespace {

/// Plans what these nodes still need, as of now, to be up and open, or closed and off.
Proposal proposal_to_switch(Connection& connection, const Policy& policy,
                            const std::vector<std::string>& names, bool on) {
  Proposal proposal{Source(connection, policy).take(), policy};
  proposal.policy.overrides_pools = true;
  const PlanningContext context = proposal.context();
  std::vector<Action>& actions = proposal.plan.actions;
  for (const std::string& name : names) {
    const NodeId id = context.node_named(name, "power");
    const Node& node = proposal.cluster.nodes[id];
    const auto add = [&](std::int32_t wave, ActionKind kind, bool spare) {
      actions.push_back({.wave = wave,
                         .kind = kind,
                         .node = id,
                         .reason = "asked for with evenkeel power",
                         .spare = spare});
    };
    if (on && node.power != Power::kOn) add(1, ActionKind::kPowerOn, false);
    if (on && node.power == Power::kOn && node.is_spare()) add(1, ActionKind::kOpen, true);
    if (on || node.power == Power::kOff) continue;
    if (!node.closure) add(1, ActionKind::kClose, true);
    add(2, ActionKind::kPowerOff, false);
  }
  std::ranges::stable_sort(actions, {}, &Action::wave);
  return proposal;
}

std::ptrdiff_t switches_in(std::span<const Action> actions) {
  return std::ranges::count_if(actions, is_about_power, &Action::kind);
}

}  // namespace

PowerStatuses power_statuses(Connection& connection, const Policy& policy, std::vector<std::string> names) {
  auto& platform = dynamic_cast<power::Powered&>(*connection.platform);
  const Cluster cluster = platform.observe();
  const PlanningContext context(cluster, policy);
  if (names.empty()) {
    for (const Node& node : cluster.nodes) {
      if (pool_of(policy.pools, node) != nullptr) names.push_back(node.name);
    }
  }
  auto answers = platform.statuses(names);
  PowerStatuses statuses{cluster.name};
  for (const std::string& name : names) {
    const NodeId id = context.node_named(name, "power status");
    const Node& node = cluster.nodes[id];
    const PowerPool* pool = pool_of(policy.pools, node);
    const platform::Answer& answer = answers[name];
    statuses.nodes.push_back({name, pool == nullptr ? "" : pool->name, node.power, !context.role(id).closed,
                              node.power_info.disabled, answer.on, answer.watts, node.power_info.idle,
                              answer.failure.empty() ? node.power_info.notice : answer.failure});
  }
  return statuses;
}

Switched switch_nodes(Connection& connection, const Policy& policy, const std::vector<std::string>& names,
                      bool on) {
  Execution execution(connection);
  Proposal proposal = proposal_to_switch(connection, policy, names, on);
  std::vector<Entry> earlier;
  while (true) {
    Switched switched{execution.execute(proposal, approval_of(proposal, Approver::kCommandLine))};
    std::vector<Entry>& entries = switched.report.entries;
    const auto done = std::ranges::count(entries, Outcome::kDone, &Entry::outcome);
    const bool has_failed = done < std::ssize(entries);
    const auto left = switches_in(std::span(proposal.plan.actions).subspan(entries.size()));
    switched.is_complete = done == std::ssize(proposal.plan.actions);
    entries.insert(entries.begin(), earlier.begin(), earlier.end());
    if (switched.is_complete || has_failed || connection.environment.host.interrupted()) return switched;
    // A node that has got there by itself makes its wave illegal, but the others are still wanted.
    proposal = proposal_to_switch(connection, policy, names, on);
    if (switches_in(proposal.plan.actions) >= left) return switched;
    earlier = std::move(entries);
  }
}

void leave_power_note(Connection& connection, const Policy& policy, const std::vector<std::string>& names,
                      PowerNote note) {
  const Cluster cluster = connection.platform->observe();
  const PlanningContext context(cluster, policy);
  state::Notes notes;
  for (const std::string& name : names)
    notes[cluster.nodes[context.node_named(name, "power")].name] = note == PowerNote::kEnable ? "" : "yes";
  connection.platform->state_store().post(note == PowerNote::kReset ? power::kResets : power::kDisabled,
                                          notes);
}

}  // namespace evenkeel::service
