#include "planner/sizing/power_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/words.h"
#include "planner/problem/survival.h"
#include "planner/questions/fates.h"
#include "planner/sizing/sizing.h"
#include "planner/steps/round.h"

namespace evenkeel::planner {
namespace {

/// How many workloads would be left without a node, summed over the failure of each.
std::int64_t exposure(const PlanningContext& context, const Positions& positions) {
  const ProblemMapping mapping(context, positions);
  search::Placement placement = starting_placement(mapping);
  search::Work work = 0;
  return Survival(mapping).losses(placement, work).items;
}

class PowerPlanner {
 public:
  PowerPlanner(const PlanningContext& context, const Runtime& runtime)
      : context_(context), cluster_(context.cluster()), runtime_(runtime), sizing_(take_stock(context)) {
    book_demand(context, sizing_);
    keep_floors(context, sizing_);
    choose_candidates(context, runtime, sizing_);
  }

  Plan run() {
    Plan plan =
        cluster_.work_moves ? most_candidates_that_work() : Plan{.actions = requested_closures(context_)};
    std::vector<Action> first;
    for (const PoolSizing& pool : sizing_.pools) bring_in(pool, first, plan);
    for (const ScaleDownCandidate& candidate : sizing_.candidates) {
      if (!candidate.due || cluster_.nodes[candidate.node].closure) continue;
      first.push_back({.kind = ActionKind::kClose,
                       .node = candidate.node,
                       .reason = std::string(candidate.reason),
                       .spare = true});
    }
    const bool moves_first = !plan.actions.empty() && takes_a_workload(plan.actions.front().kind);
    for (Action& action : plan.actions) action.wave += moves_first && !first.empty() ? 1 : 0;
    plan.actions.insert(plan.actions.begin(), first.begin(), first.end());
    stop_empty_nodes(plan);
    add_findings(plan);
    plan.waiting = cluster_.work_moves ? fates_of_moving_work(plan) : sizing_.job_fates;
    plan.next_change = sizing_.next_change;
    return plan;
  }

  [[nodiscard]] std::string_view cause_of(NodeId node) const {
    for (const PoolSizing& pool : sizing_.pools) {
      const auto member = std::ranges::find(pool.members, node, &Member::node);
      if (member != pool.members.end()) return member->cause;
    }
    return "it is in no pool";
  }

 private:
  [[nodiscard]] std::vector<Fate> fates_of_moving_work(const Plan& plan) const {
    std::vector<Fate> fates = fates_after(plan, context_);
    const std::set<WorkloadId> provided_for(sizing_.provided_for.begin(), sizing_.provided_for.end());
    for (Fate& fate : fates) {
      if (!fate.node && provided_for.contains(fate.workload))
        fate.reason = "room is kept for it on a node that is yet to come";
    }
    return fates;
  }

  /// The cluster in which the moves are planned, if the first `count` candidates go.
  [[nodiscard]] Cluster resized(std::size_t count) const {
    Cluster cluster = cluster_;
    for (const PoolSizing& pool : sizing_.pools) {
      for (const std::size_t at : pool.added) {
        if (pool.members[at].tier == Tier::kClosed) cluster.nodes[pool.members[at].node].closure.reset();
      }
    }
    for (const ScaleDownCandidate& candidate : std::span(sizing_.candidates).first(count)) {
      Node& node = cluster.nodes[candidate.node];
      if (candidate.due)
        node.closure =
            Closure{.reason = "being closed as a spare", .ours = true, .drains = candidate.needs_moves};
      if (!candidate.due) node.aside = "left idle, to be closed";
    }
    // Their room is on nodes that are yet to open, so no move need make any.
    const ProfileId content = cluster.profiles.add({});
    for (const WorkloadId id : sizing_.provided_for) {
      if (!cluster.workloads[id].node) cluster.workloads[id].profile = content;
    }
    return cluster;
  }

  /// Returns nothing if the moves would not empty the first `count` candidates within the limits, or leave
  /// too little room for a failure.
  [[nodiscard]] std::optional<Plan> attempt(std::size_t count) {
    Cluster cluster = resized(count);
    const auto candidates = std::span(sizing_.candidates).first(count);
    Policy policy = context_.policy();
    NodeSet emptying(cluster.nodes.size());
    for (const ScaleDownCandidate& candidate : candidates) emptying[candidate.node] = candidate.needs_moves;
    for (const Workload& workload : cluster.workloads) {
      if (workload.node && emptying[*workload.node] && cluster.profiles[workload.profile].occupies())
        --policy.max_moves;
    }
    if (policy.max_moves < 0) return std::nullopt;
    const PlanningContext context(cluster, policy);
    Plan plan = plan_moves(context, runtime_);
    const Positions end = positions_after(cluster, plan);
    const NodeSet used = nodes_in_use(cluster, end);
    if (std::ranges::any_of(used.ids(), [&](NodeId id) { return emptying[id] && used[id]; }))
      return std::nullopt;
    if (std::ranges::any_of(candidates, &ScaleDownCandidate::needs_moves) &&
        passes_max_load(context, plan, end))
      return std::nullopt;
    if (std::ranges::any_of(candidates, &ScaleDownCandidate::must_survive)) {
      if (!exposure_)
        exposure_ = exposure(PlanningContext(resized(0), context_.policy()), positions_of(cluster_));
      if (exposure(context, end) > *exposure_) return std::nullopt;
    }
    for (Action& move : plan.actions) {
      if (move.kind == ActionKind::kMove && emptying[move.from])
        move.reason = "empties " + cluster.nodes[move.from].name;
    }
    if (std::ranges::any_of(candidates, &ScaleDownCandidate::needs_moves)) plan.fewest_moves.reset();
    return plan;
  }

  static bool passes_max_load(const PlanningContext& context, const Plan& plan, const Positions& end) {
    return std::ranges::any_of(context.limited(), [&](LoadMetric metric) {
      const auto load = loads(context.cluster(), end, metric);
      return std::ranges::any_of(plan.actions, [&](const Action& move) {
        return move.kind == ActionKind::kMove && amount_of(context.cluster(), move.workload, metric) > 0 &&
               load[move.node] > amount_within(context.policy().max_load,
                                               context.cluster().nodes[move.node].capacity[metric.resource]);
      });
    });
  }

  /// Drops the candidates that the plan does not take.
  Plan most_candidates_that_work() {
    std::vector<ScaleDownCandidate>& candidates = sizing_.candidates;
    // Those that come before the first conditional one always work.
    auto works =
        static_cast<std::size_t>(std::ranges::count_if(candidates, [](const ScaleDownCandidate& candidate) {
          return !candidate.must_survive && !candidate.needs_moves;
        }));
    std::optional<Plan> best;
    for (std::size_t fails = candidates.size() + 1, count = candidates.size(); count > works;
         count = (works + fails) / 2) {
      auto plan = attempt(count);
      (plan ? works : fails) = count;
      if (plan) best = std::move(plan);
    }
    if (!best) best = attempt(works);
    for (const ScaleDownCandidate& dropped : std::span(candidates).subspan(works)) {
      for (PoolSizing& pool : sizing_.pools) {
        const auto member = std::ranges::find(pool.members, dropped.node, &Member::node);
        if (member == pool.members.end()) continue;
        member->cause = "the others could not take the work within the limits, with room left for a failure";
      }
    }
    candidates.resize(works);
    return best.value_or(Plan{});
  }

  static void bring_in(const PoolSizing& pool, std::vector<Action>& actions, Plan& plan) {
    std::int64_t boots = pool.pool->max_booting - pool.left_out_booting -
                         std::ranges::count(pool.members, Tier::kBooting, &Member::tier);
    Action growth{.kind = ActionKind::kGrow, .pool = pool.pool->name};
    for (const std::size_t at : pool.added) {
      const Member& member = pool.members[at];
      const std::string reason(member.cause);
      if (member.tier == Tier::kClosed) {
        actions.push_back({.kind = ActionKind::kOpen, .node = member.node, .reason = reason, .spare = true});
        continue;
      }
      // Work can be moved there only by a later plan.
      plan.cut_short = true;
      if (boots-- <= 0) continue;
      if (member.exists) {
        actions.push_back({.kind = ActionKind::kPowerOn, .node = member.node, .reason = reason});
      } else {
        growth.reason = reason;
        ++growth.count;
      }
    }
    if (growth.count > 0) actions.push_back(std::move(growth));
  }

  /// Why a node that is closed and empty stays on, or nothing if it may be stopped.
  std::string_view why_left_on(const PowerPool& rules, const Node& node, std::int64_t spare_votes) {
    if (const std::string_view obstacle = obstacle_to_stopping(&rules, node); !obstacle.empty())
      return obstacle;
    if (node.votes > spare_votes) return "the quorum needs its vote";
    if (!sizing_.elapsed(node.power_info.in_state, rules.min_on))
      return "it has not been on for its pool's min-on";
    if (!sizing_.elapsed(node.power_info.idle, rules.idle_time))
      return "it has not been idle for its pool's idle-time";
    const auto& approved = context_.policy().approved;
    if (approved && std::ranges::count(approved->stopping, node.name) == 0)
      return "stopping it has not been approved";
    return {};
  }

  void stop_empty_nodes(Plan& plan) {
    const NodeSet used = nodes_in_use(cluster_, positions_after(cluster_, plan));
    NodeSet closing(cluster_.nodes.size());
    for (const ScaleDownCandidate& candidate : sizing_.candidates) closing[candidate.node] = candidate.due;
    std::int64_t votes = cluster_.spare_votes.value_or(PowerPool::kNoLimit);
    const std::int32_t wave = plan.waves() + 1;
    for (PoolSizing& pool : sizing_.pools) {
      for (Member& member : pool.members) {
        const Node& node = cluster_.nodes[member.node];
        if (!member.exists || member.wanted || (member.tier != Tier::kClosed && !closing[member.node]))
          continue;
        member.cause =
            used[member.node] ? "it is closed, but still has work" : why_left_on(*pool.pool, node, votes);
        if (!member.cause.empty()) continue;
        votes -= node.votes;
        plan.actions.push_back(
            {.wave = wave,
             .kind = ActionKind::kPowerOff,
             .node = member.node,
             .reason = node.power_info.idle > 0
                           ? "has been idle for " + duration_text(static_cast<double>(node.power_info.idle))
                           : "is empty"});
      }
    }
  }

  void add_findings(Plan& plan) const {
    std::map<std::string_view, std::vector<NodeId>> troubled;
    for (const PoolSizing& pool : sizing_.pools) {
      if (pool.members.empty()) {
        plan.findings.push_back(
            {"pool " + pool.pool->name, "It has no node. Check its selector and its nodes."});
      } else if (const std::string_view lack = shortfall_of(context_, pool, false);
                 !lack.empty() && sizing_.candidates.empty()) {
        plan.findings.push_back({"pool " + pool.pool->name,
                                 "It is short of its minimum, its spares or its band, and has no more "
                                 "nodes that may be brought in. Add nodes, or raise its max."});
      }
      if (pool.wanted() > pool.most) {
        plan.findings.push_back(
            {"pool " + pool.pool->name,
             fmt::format("{} stay open, where {} should. evenkeel explain says why for each.",
                         count_of(pool.wanted(), "node"), pool.most)});
      }
      for (const Member& member : pool.members) {
        const PowerInfo& power_info = cluster_.nodes[member.node].power_info;
        if (member.exists && !power_info.notice.empty()) troubled[power_info.notice].push_back(member.node);
      }
    }
    for (const auto& [notice, nodes] : troubled)
      plan.findings.push_back({some_of(names_of(cluster_, nodes)), std::string(notice)});
    if (!cluster_.work_moves) add_findings_on_jobs(plan);
  }

  void add_findings_on_jobs(Plan& plan) const {
    std::map<std::string_view, std::vector<WorkloadId>> noticed;
    for (const WorkloadId id : cluster_.workloads.ids()) {
      if (const std::string& notice = cluster_.profile_of(id).job.notice; !notice.empty())
        noticed[notice].push_back(id);
    }
    for (const auto& [notice, jobs] : noticed)
      plan.findings.push_back({some_of(names_of(cluster_, jobs)), std::string(notice)});
    if (!sizing_.unmet.empty()) {
      plan.findings.push_back({some_of(names_of(cluster_, sizing_.unmet)),
                               "No node that may be woken would let it start now, so none is woken for it."});
    }
    const NodeSet used = nodes_in_use(cluster_, positions_of(cluster_));
    for (const NodeId id : used.ids()) {
      if (used[id] && context_.role(id).drained)
        plan.findings.push_back({cluster_.nodes[id].name, "Its work cannot move. Wait for it to end."});
    }
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  Runtime runtime_;
  Sizing sizing_;
  std::optional<std::int64_t> exposure_;
};

}  // namespace

Plan plan_with_power(const PlanningContext& context, const Runtime& runtime) {
  return PowerPlanner(context, runtime).run();
}

Provision provision_for(const PlanningContext& context, std::string_view prefix) {
  Sizing sizing = take_stock(context);
  book_demand(context, sizing);
  const auto is_meant = [&](WorkloadId id) {
    return context.cluster().workloads[id].name.starts_with(prefix);
  };
  if (std::ranges::any_of(sizing.unmet, is_meant)) return Provision::kNone;
  return std::ranges::any_of(sizing.provided_for, is_meant) ? Provision::kOnItsWay : Provision::kReady;
}

std::string explain_power(const PlanningContext& context, const Plan& plan, NodeId node) {
  if (context.policy().pools.empty()) return {};
  const Node& own = context.cluster().nodes[node];
  for (const Action& action : plan.actions) {
    if (action.kind == ActionKind::kPowerOn && action.node == node)
      return fmt::format("It is woken: {}.", action.reason);
    if (action.kind == ActionKind::kPowerOff && action.node == node)
      return fmt::format("It is switched off: it {}.", action.reason);
  }
  if (own.power == Power::kOff)
    return fmt::format("It stays off: {}.", own.power_info.not_to_wake.empty()
                                                ? "nothing that it could serve is waiting"
                                                : own.power_info.not_to_wake);
  if (own.power != Power::kOn) return own.power_info.notice;
  PowerPlanner planner(context, {});
  static_cast<void>(planner.run());
  const std::string_view cause = planner.cause_of(node);
  return fmt::format("It stays on: {}.", cause.empty() ? "it is closed, and not as a spare" : cause);
}

}  // namespace evenkeel::planner
