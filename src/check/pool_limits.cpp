#include "check/pool_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>

#include "base/text.h"
#include "check/fit.h"
#include "check/pool_state.h"
#include "model/step.h"

namespace evenkeel::check {
namespace {

using Actions = std::vector<const Action*>;

Violation limit_violation(const Cluster& cluster, const Action& action, std::string_view cause) {
  return {Offence::kPoolLimit, action.wave,
          fmt::format("cannot {}: {}", describe(step_of(cluster, action)), cause)};
}

/// Replays the actions of one pool. Each wave is judged together with those before it, so splitting a change
/// over several waves gains nothing.
class PoolReplay {
 public:
  PoolReplay(const PlanningContext& context, const PowerPool& pool, const Plan& plan, Coverage coverage,
             PoolVerdict& verdict)
      : context_(context),
        cluster_(context.cluster()),
        pool_(pool),
        whole_(coverage == Coverage::kWholePlan),
        verdict_(verdict),
        start_(context, pool),
        now_(start_),
        used_at_end_(nodes_in_use(cluster_, positions_after(cluster_, plan))),
        critical_(cluster_.nodes.size()) {
    for (const WorkloadSelector& selector : pool.critical) {
      for (const WorkloadId id : chosen(cluster_, selector)) {
        if (const auto node = cluster_.workloads[id].node) critical_[*node] = true;
      }
    }
  }

  void run(std::span<const Action* const> actions) {
    const std::size_t earlier = verdict_.violations.size();
    while (!actions.empty() && verdict_.violations.size() == earlier) {
      const std::int32_t wave = actions.front()->wave;
      for (; !actions.empty() && actions.front()->wave == wave; actions = actions.subspan(1))
        take(*actions.front());
      check_growth(wave);
      check_closures();
      check_stops();
    }
  }

 private:
  void refuse(const Action& action, std::string_view cause) {
    verdict_.violations.push_back(limit_violation(cluster_, action, cause));
  }

  void take(const Action& action) {
    if (action.kind == ActionKind::kGrow) {
      if (action.count < 1 || action.count > pool_.max) {
        refuse(action, fmt::format("the count must be from 1 to the pool's max of {}", pool_.max));
        return;
      }
      now_.grow(action.count);
      booted_ += action.count;
      booted_in_[action.wave] += action.count;
      growths_.push_back(&action);
    } else if (action.kind == ActionKind::kPowerOff) {
      if (const std::string_view cause = objection_to_stopping(action.node); !cause.empty()) {
        refuse(action, cause);
        return;
      }
      if (is_drained_by_name(action.node)) note_shrinking();
      switched_.insert(action.node);
      now_.set(action.node, Standing::kUnavailable);
      stops_.push_back(&action);
    } else if (!switched_.insert(action.node).second) {
      refuse(action, "the plan has closed, opened or switched it already");
    } else {
      change_standing(action);
    }
  }

  /// A closure or an opening that someone has made since the plan was saved changes nothing, and is legal.
  void change_standing(const Action& action) {
    const NodeId id = action.node;
    const Standing standing = now_.standing(id);
    std::string_view cause;
    if (action.kind == ActionKind::kPowerOn) {
      cause = obstacle_to_waking(context_, pool_, id);
      if (cause.empty()) {
        now_.set(id, Standing::kBooting);
        ++booted_;
        ++booted_in_[action.wave];
        growths_.push_back(&action);
      }
    } else if (context_.role(id).drained) {
      cause = "it is being drained";
    } else if (action.kind == ActionKind::kOpen && standing == Standing::kSpare) {
      now_.set(id, Standing::kOpen);
      ++opened_;
      growths_.push_back(&action);
    } else if (action.kind == ActionKind::kClose && standing == Standing::kOpen) {
      cause = objection_to_closing(id);
      if (cause.empty()) {
        now_.set(id, Standing::kSpare);
        closures_.push_back(&action);
      }
    } else if (action.kind == ActionKind::kClose && !cluster_.nodes[id].closure) {
      cause = "it is not up";
    }
    if (!cause.empty()) refuse(action, cause);
  }

  [[nodiscard]] std::string_view objection_to_closing(NodeId id) const {
    const Node& node = cluster_.nodes[id];
    if (std::ranges::count(context_.policy().open, node.name) > 0) return "it is being opened with --open";
    if (critical_[id]) return "it runs critical work";
    if (!node.manager.empty()) return "another controller manages it";
    if (!context_.role(id).refusal.empty()) return "it has no usage reading, which is no sign of idleness";
    if (!node.undisturbed.empty()) return "it is marked not to be disturbed";
    if (node.power_info.in_state < pool_.min_on) return "it has not been on for its pool's min-on";
    return pool_.power_off ? obstacle_to_stopping(&pool_, node) : "";
  }

  /// A hand-written plan may drain a node and then stop it. One that someone else is draining stays on.
  [[nodiscard]] bool is_drained_by_name(NodeId id) const {
    return std::ranges::count(context_.policy().drain, cluster_.nodes[id].name) > 0;
  }

  void note_shrinking() {
    verdict_.must_survive = verdict_.must_survive || (pool_.survive && cluster_.work_moves);
  }

  [[nodiscard]] std::string_view objection_to_stopping(NodeId id) const {
    const PowerInfo& info = cluster_.nodes[id].power_info;
    if (info.disabled) return "evenkeel power disable has been given for it";
    if (now_.standing(id) != Standing::kSpare && !is_drained_by_name(id))
      return "it is not closed as a spare";
    if (is_drained_by_name(id) && critical_[id]) return "it runs critical work";
    if (info.in_state < pool_.min_on) return "it has not been on for its pool's min-on";
    // A platform may count the plan's own closure as activity, so a later wave cannot rely on this timer.
    return whole_ && info.idle < pool_.idle_time ? "it has not been idle for its pool's idle-time" : "";
  }

  /// New nodes resemble an open one. A pool with none cannot tell what its incoming nodes will be, and brings
  /// in its own nodes without regard to them.
  [[nodiscard]] std::int64_t incoming_against_limits() const {
    const bool grown = now_.incoming() > start_.incoming();
    return grown || start_.count(Standing::kOpen) > 0 ? start_.incoming() : 0;
  }

  [[nodiscard]] std::int64_t booting_at_start() const {
    return start_.count(Standing::kBooting) + start_.left_out_booting();
  }

  void check_growth(std::int32_t wave) {
    // Only an opening may be traded for a closure. A pool never boots a node in order to close another.
    const std::int64_t added = booted_ + std::max<std::int64_t>(0, opened_ - std::ssize(closures_));
    if (added == 0) return;
    const std::int64_t size = start_.size() - start_.incoming() + incoming_against_limits() + added;
    const std::int64_t booting = booting_at_start() + incoming_against_limits() + booted_in_[wave];
    if (size + start_.left_out_size() > pool_.max) {
      refuse(*growths_.back(),
             fmt::format("pool {} would have {} open or booting, and its max is {}", pool_.name,
                         count_of(size + start_.left_out_size(), "node"), pool_.max));
    } else if (size > start_.most()) {
      refuse(*growths_.back(),
             fmt::format("pool {} must keep {} closed", pool_.name, count_of(pool_.keep_closed, "node")));
    } else if (booted_in_[wave] > 0 && booting > pool_.max_booting) {
      refuse(*growths_.back(), fmt::format("pool {} would have {} booting, and its max-booting is {}",
                                           pool_.name, count_of(booting, "node"), pool_.max_booting));
    }
  }

  /// Why a lack of demand is no ground for closing the node, or nothing if it is one.
  [[nodiscard]] std::string_view objection_to_shrinking(NodeId id) const {
    if (!pool_.band && !pool_.power_off) return "its pool has neither a band nor power-off: true";
    // The daemon plans on smoothed loads, so a wave is held only to the top of the band.
    if (whole_ && pool_.band && start_.load() >= pool_.band->low)
      return "its pool's load is not below its band";
    if (!start_.is_in_use(id)) {
      const bool due = cluster_.nodes[id].power_info.idle >= pool_.idle_time;
      return due ? "" : "it has not been idle for its pool's idle-time";
    }
    const bool empties = pool_.shrink == Shrink::kWait ? pool_.band.has_value()
                                                       : cluster_.work_moves && !(whole_ && used_at_end_[id]);
    return empties ? "" : "it has work";
  }

  void check_closures() {
    if (closures_.empty()) return;
    check_waiting_work();
    // These need no other ground: the nodes beyond the pool's size, and one for each that is opened instead.
    const std::int64_t forced = std::max<std::int64_t>(0, start_.size() - start_.most()) + opened_;
    if (std::ssize(closures_) <= forced) return;
    note_shrinking();
    std::int64_t groundless = 0;
    for (const Action* closure : closures_) {
      const std::string_view cause = objection_to_shrinking(closure->node);
      if (!cause.empty() && ++groundless > forced) refuse(*closure, cause);
    }
    const Band band = pool_.band.value_or(Band{});
    const std::string_view floor = now_.shortfall(whole_ && opened_ == 0 ? band.target : band.high);
    if (groundless <= forced && !floor.empty()) refuse_for(floor, *closures_.back());
  }

  void refuse_for(std::string_view floor, const Action& action) {
    refuse(action, fmt::format("pool {} needs it for its {}", pool_.name, floor));
  }

  /// Waiting work is offered the open nodes first, so the last one that could take it must stay open.
  void check_waiting_work() {
    const FreeRoom room(context_, positions_of(cluster_));
    NodeSet closing(cluster_.nodes.size());
    for (const Action* closure : closures_) closing[closure->node] = true;
    std::set<ProfileId> seen;
    for (const WorkloadId id : cluster_.workloads.ids()) {
      const Profile& profile = cluster_.profile_of(id);
      if (!awaits_room(cluster_, id) || profile.gang || has_hard_rule(cluster_, id) ||
          !seen.insert(cluster_.workloads[id].profile).second)
        continue;
      const auto takes = [&](NodeId node) {
        return !(profile.needs_empty_node && start_.is_in_use(node)) && room.takes(id, node);
      };
      const auto needed =
          std::ranges::find_if(closures_, [&](const Action* own) { return takes(own->node); });
      if (needed == closures_.end() ||
          std::ranges::any_of(closing.ids(), [&](NodeId node) { return !closing[node] && takes(node); }))
        continue;
      refuse(**needed, fmt::format("{} is waiting, and needs it", cluster_.title(id)));
      return;
    }
  }

  /// A pool that is short of a floor opens its spare nodes rather than stopping them, unless it is full or
  /// the nodes that it wants in their place are held back by `max-booting`.
  void check_stops() {
    if (stops_.empty() || now_.size() >= std::min(now_.most(), pool_.max - now_.left_out_size())) return;
    const std::int64_t booting = booting_at_start() + start_.incoming() + booted_;
    if (whole_ ? booting >= pool_.max_booting : pool_.max_booting < PowerPool::kNoLimit) return;
    const std::string_view floor = now_.shortfall(pool_.band.value_or(Band{}).high);
    // The moves of earlier waves may have used the spares, which leaves only the count to hold a wave to.
    if (whole_ ? !floor.empty() : now_.size() < pool_.min) refuse_for(floor, *stops_.back());
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  const PowerPool& pool_;
  bool whole_;
  PoolVerdict& verdict_;
  PoolState start_;
  PoolState now_;
  NodeSet used_at_end_;
  NodeSet critical_;
  std::set<NodeId> switched_;
  /// The openings, boots and growths so far.
  Actions growths_;
  Actions closures_;
  Actions stops_;
  std::int64_t opened_ = 0;
  std::int64_t booted_ = 0;
  std::map<std::int32_t, std::int64_t> booted_in_;
};

}  // namespace

PoolVerdict check_pool_limits(const PlanningContext& context, const Plan& plan, Coverage coverage) {
  const Cluster& cluster = context.cluster();
  const std::vector<PowerPool>& pools = context.policy().pools;
  PoolVerdict verdict;
  if (context.policy().overrides_pools) return verdict;
  std::map<const PowerPool*, Actions> by_pool;
  for (const Action& action : plan.actions) {
    // A saved plan does not hold its pools, so without a configuration its spare nodes have no limits to
    // keep.
    if (!is_about_power(action.kind) && (!action.spare || pools.empty())) continue;
    if (action.kind == ActionKind::kGrow) {
      by_pool[&*std::ranges::find(pools, action.pool, &PowerPool::name)].push_back(&action);
    } else if (const PowerPool* pool = pool_of(pools, cluster.nodes[action.node]); pool == nullptr) {
      verdict.violations.push_back(limit_violation(cluster, action, "it is in no pool"));
    } else if (!context.role(action.node).pool) {
      verdict.violations.push_back(limit_violation(cluster, action, "it is left out by -l"));
    } else {
      by_pool[pool].push_back(&action);
    }
  }
  for (const auto& [pool, actions] : by_pool)
    PoolReplay(context, *pool, plan, coverage, verdict).run(actions);
  return verdict;
}

}  // namespace evenkeel::check
