#include "check/checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "base/text.h"
#include "check/max_load.h"
#include "check/pool_limits.h"
#include "check/power.h"
#include "check/rules.h"
#include "check/survival.h"
#include "model/step.h"

namespace evenkeel::check {
namespace {

/// Replays the moves, evictions and drains of a plan, wave by wave.
class Replay {
 public:
  explicit Replay(const PlanningContext& context)
      : context_(context),
        cluster_(context.cluster()),
        positions_(positions_of(cluster_)),
        members_(members_of_hard_rules(cluster_)) {
    if (const auto& descheduling = cluster_.descheduling) {
      for (const DeschedulingTask& task : descheduling->list) {
        for (const WorkloadId id : task.workloads) {
          if (task.kind == TaskKind::kEvict && !task.spared.contains(id)) condemned_.insert(id);
        }
      }
    }
    for (const Node& node : cluster_.nodes) closed_.add(node.closure.has_value());
    for (const LoadMetric metric : context.fitted()) loads_.push_back(loads(cluster_, positions_, metric));
  }

  std::vector<Violation> run(const Plan& plan, Coverage coverage) {
    std::span<const Action> rest = plan.actions;
    while (!rest.empty()) {
      const std::int32_t previous = std::exchange(wave_, rest.front().wave);
      if (wave_ <= previous) report(Offence::kOrder, "the actions are not in wave order");
      const auto end = std::ranges::find_if(rest, [&](const Action& action) { return action.wave != wave_; });
      run_wave({rest.begin(), end});
      rest = {end, rest.end()};
    }
    wave_ = 0;
    if (coverage == Coverage::kWholePlan) check_end();
    return std::move(violations_);
  }

 private:
  void report(Offence offence, std::string message) {
    violations_.push_back({offence, wave_, std::move(message)});
  }

  void refuse(Offence offence, const Action& move, std::string_view cause) {
    report(offence, fmt::format("{} cannot move from {} to {}: {}", cluster_.title(move.workload),
                                cluster_.nodes[move.from].name, cluster_.nodes[move.node].name, cause));
  }

  void run_wave(std::span<const Action> actions) {
    std::vector<Action> moves;
    std::map<WorkloadId, NodeId> moving;
    for (const Action& action : actions) {
      if (action.kind != ActionKind::kMove || !may_leave(action, moving)) continue;
      moves.push_back(action);
      moving.emplace(action.workload, action.node);
    }
    if (!moves.empty()) check_closures_are_done();
    // Room at a destination is taken from the start of a wave. At a source it is free only at the end.
    for (const Action& move : moves) shift_load(move, move.node, 1);
    for (const Action& move : moves) check_arrival(move, {positions_, moving});
    std::vector<Action> disruptions = moves;
    for (const Action& action : actions) {
      if (action.kind == ActionKind::kEvict) check_eviction(disruptions.emplace_back(action), moving);
    }
    check_budgets(disruptions);
    for (const Action& move : moves) {
      shift_load(move, move.from, -1);
      positions_[move.workload] = move.node;
      moved_.insert(move.workload);
    }
    for (const Action& action : actions) {
      const bool closure = action.kind == ActionKind::kClose || action.kind == ActionKind::kOpen;
      if (closure && !action.spare) change_closure(action);
    }
  }

  /// An evicted workload's room is not counted as free, since its replacement may come back to it.
  void check_eviction(const Action& eviction, const std::map<WorkloadId, NodeId>& moving) {
    const WorkloadId id = eviction.workload;
    std::string cause = describe(context_.holds_against_eviction(id, eviction.from));
    if (!condemned_.contains(id)) cause = "no policy asks for that. Give the -c that the plan was made with";
    if (positions_[id] != eviction.from) cause = "it is not there";
    if (moving.contains(id) || moved_.contains(id) || !evicted_.insert(id).second)
      cause = "the plan takes it already";
    if (cause.empty() && cluster_.descheduling) cause = charge_eviction(eviction, *cluster_.descheduling);
    if (!cause.empty())
      report(Offence::kProtected, fmt::format("cannot {}: {}", describe(step_of(cluster_, eviction)), cause));
  }

  /// Counts an eviction against the descheduling policy's limits, and returns the one that it passes.
  std::string_view charge_eviction(const Action& eviction, const DeschedulingTasks& policy) {
    const std::string& name = cluster_.workloads[eviction.workload].name;
    if (!policy.nodes[eviction.from]) return "the policy leaves that node out";
    if (std::ssize(evicted_) > context_.policy().max_moves)
      return "the policy's limit on all evictions is reached";
    if (++evicted_from_[eviction.from] > policy.most_per_node)
      return "the policy's limit for each node is reached";
    return ++evicted_by_prefix_[name.substr(0, name.find('/'))] > policy.most_per_prefix
               ? "the policy's limit for each namespace is reached"
               : "";
  }

  void change_closure(const Action& action) {
    const Node& node = cluster_.nodes[action.node];
    const bool closing = action.kind == ActionKind::kClose;
    if (!closing && node.closure && !node.closure->ours) {
      report(Offence::kProtected,
             fmt::format("{} is {}, and not by evenkeel", node.name, node.closure->reason));
    } else if (closing && !context_.role(action.node).drained) {
      report(Offence::kProtected,
             fmt::format("{} is closed, but the plan's policy does not drain it", node.name));
    }
    closed_[action.node] = closing;
  }

  /// Moves are judged with the policy's closures in force, so these must come first.
  void check_closures_are_done() {
    if (std::exchange(closures_checked_, true)) return;
    for (const NodeId id : cluster_.nodes.ids()) {
      const NodeRole& role = context_.role(id);
      if ((role.drained && !closed_[id]) || (!role.closed && closed_[id])) {
        report(Offence::kOrder, fmt::format("{} must be {} before anything moves", cluster_.nodes[id].name,
                                            role.drained ? "closed" : "opened"));
      }
    }
  }

  /// Returns false if the move makes no sense at all, so that the replay must skip it.
  bool may_leave(const Action& move, const std::map<WorkloadId, NodeId>& moving) {
    const auto at = positions_[move.workload];
    if (at != move.from || move.from == move.node) {
      refuse(Offence::kNotThere, move,
             at ? "it is on " + cluster_.nodes[*at].name : "it is waiting for a node");
      return false;
    }
    const bool again = moved_.contains(move.workload);
    if (moving.contains(move.workload) || evicted_.contains(move.workload) ||
        (again && !cluster_.profile_of(move.workload).keeps_identity)) {
      refuse(Offence::kMovedTwice, move, "the plan moves it already");
      return false;
    }
    const auto holds = context_.holds(move.workload, move.from);
    if (!again && !holds.empty()) refuse(Offence::kProtected, move, describe(holds));
    return true;
  }

  void shift_load(const Action& move, NodeId node, int sign) {
    for (std::size_t at = 0; at < loads_.size(); ++at) {
      loads_[at][node] += sign * amount_of(cluster_, move.workload, context_.fitted()[at]);
    }
  }

  void check_arrival(const Action& move, const Moment& moment) {
    const Profile& profile = cluster_.profile_of(move.workload);
    const NodeRole& role = context_.role(move.node);
    if (!role.refusal.empty()) {
      refuse(Offence::kClosed, move, "that node is " + role.refusal);
    } else if (role.pool != context_.role(move.from).pool) {
      refuse(Offence::kOtherPool, move, "that node is in another pool");
    }
    for (const FilterId id : profile.filters) {
      if (!cluster_.filters[id].allowed[move.node])
        refuse(Offence::kFilter, move, cluster_.filters[id].words);
    }
    for (std::size_t at = 0; at < loads_.size(); ++at) {
      const LoadMetric metric = context_.fitted()[at];
      const bool overfull = loads_[at][move.node] > cluster_.nodes[move.node].capacity[metric.resource];
      if (overfull && amount_of(cluster_, move.workload, metric) > 0) {
        refuse(Offence::kCapacity, move, "not enough " + cluster_.resources[metric.resource].name);
      }
    }
    for (const auto& [id, bound, counted] : profile.memberships) {
      const Rule& rule = cluster_.rules[id];
      if (rule.hard() &&
          !allows_arrival(context_, id, members_[id], moment, {move.workload, bound, counted}, move.node)) {
        refuse(Offence::kRule, move, rule.words);
      }
    }
  }

  void check_budgets(const std::vector<Action>& moves) {
    std::map<BudgetId, std::int32_t> spent;
    for (const Action& move : moves) {
      for (const BudgetId id : cluster_.profile_of(move.workload).budgets) ++spent[id];
    }
    for (const auto& [id, count] : spent) {
      const Budget& budget = cluster_.budgets[id];
      if (count <= budget.per_wave) continue;
      report(Offence::kBudget, fmt::format("{} allows {} at once, not {}", budget.words,
                                           count_of(budget.per_wave, "move"), count));
    }
  }

  void check_end() {
    std::set<RuleId> touched;
    for (const WorkloadId id : moved_) {
      for (const Membership& membership : cluster_.profile_of(id).memberships)
        touched.insert(membership.rule);
    }
    const Positions start = positions_of(cluster_);
    const auto is_drained = [&](const Member& member) {
      const auto node = start[member.workload];
      return member.counted && node && context_.role(*node).drained;
    };
    for (const RuleId id : touched) {
      const auto& members = members_[id];
      if (members.empty() || (context_.crowded(id) && std::ranges::any_of(members, is_drained))) continue;
      if (breakage(context_, id, members, positions_) > breakage(context_, id, members, start)) {
        report(Offence::kWorse, cluster_.rules[id].words + " ends worse than it began");
      }
    }
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  Positions positions_;
  Table<RuleId, std::vector<Member>> members_;
  NodeSet closed_;
  std::vector<Table<NodeId, Amount>> loads_;
  std::set<WorkloadId> moved_;
  std::set<WorkloadId> condemned_;
  std::set<WorkloadId> evicted_;
  std::map<NodeId, std::int64_t> evicted_from_;
  std::map<std::string, std::int64_t> evicted_by_prefix_;
  std::int32_t wave_ = 0;
  bool closures_checked_ = false;
  std::vector<Violation> violations_;
};

/// The cluster with the plan's spare nodes opened and, if `closing`, closed.
Cluster with_spares_changed(Cluster cluster, const Plan& plan, bool closing) {
  for (const Action& action : plan.actions) {
    if (!action.spare) continue;
    if (action.kind == ActionKind::kOpen) cluster.nodes[action.node].closure.reset();
    if (action.kind == ActionKind::kClose && closing)
      cluster.nodes[action.node].closure = our_closure(kForSpare);
  }
  return cluster;
}

/// The policy without its drains of the nodes that the plan stops, whose room is lost by the plan's choice.
Policy without_drains_to_stop(const PlanningContext& context, const Plan& plan) {
  Policy policy = context.policy();
  for (const Action& action : plan.actions) {
    if (action.kind == ActionKind::kPowerOff)
      std::erase(policy.drain, context.cluster().nodes[action.node].name);
  }
  return policy;
}

std::vector<Violation> check_all(const PlanningContext& context, const Plan& plan, Coverage coverage) {
  std::vector<Violation> violations = check_power(context, plan);
  const auto add = [&](std::vector<Violation> more) {
    std::ranges::move(more, std::back_inserter(violations));
  };
  // Moves are judged with the spare nodes already closed and opened.
  std::optional<Cluster> resized;
  std::optional<PlanningContext> resized_context;
  if (plan.moves() > 0 && std::ranges::any_of(plan.actions, &Action::spare))
    resized_context.emplace(resized.emplace(with_spares_changed(context.cluster(), plan, true)),
                            context.policy());
  const PlanningContext& for_moves = resized_context ? *resized_context : context;
  add(Replay(for_moves).run(plan, coverage));
  if (!violations.empty()) return violations;

  add(check_max_load(for_moves, plan, coverage));
  const PoolVerdict pools = check_pool_limits(context, plan, coverage);
  add(pools.violations);
  if (coverage == Coverage::kOneWave || !violations.empty()) return violations;

  add(check_survival_of_moves(for_moves, plan));
  if (pools.must_survive) {
    const Cluster before = with_spares_changed(context.cluster(), plan, false);
    const Cluster after = with_spares_changed(context.cluster(), plan, true);
    add(check_survival_of_closures({before, without_drains_to_stop(context, plan)}, {after, context.policy()},
                                   plan));
  }
  return violations;
}

}  // namespace

std::vector<Violation> check_plan(const PlanningContext& context, const Plan& plan) {
  return check_all(context, plan, Coverage::kWholePlan);
}

std::vector<Violation> check_wave(const PlanningContext& context, const Plan& wave) {
  return check_all(context, wave, Coverage::kOneWave);
}

}  // namespace evenkeel::check
