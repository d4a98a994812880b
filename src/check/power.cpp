#include "check/power.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "model/step.h"

namespace evenkeel::check {
namespace {

class PowerReplay {
 public:
  explicit PowerReplay(const PlanningContext& context)
      : context_(context),
        cluster_(context.cluster()),
        positions_(positions_of(cluster_)),
        votes_(cluster_.spare_votes) {
    for (const Node& node : cluster_.nodes) closed_by_us_.add(node.closure && node.closure->ours);
  }

  std::vector<Violation> run(std::span<const Action> actions) {
    std::vector<Violation> violations;
    while (!actions.empty()) {
      const auto end =
          std::ranges::find_if(actions, [&](const Action& own) { return own.wave != actions.front().wave; });
      const std::span wave(actions.begin(), end);
      moved_ = moved_ || std::ranges::count(wave, ActionKind::kMove, &Action::kind) > 0;
      used_ = nodes_in_use(cluster_, positions_);
      for (const Action& action : wave) {
        if (const std::string_view cause = objection_to(action); !cause.empty()) {
          violations.push_back({Offence::kProtected, action.wave,
                                fmt::format("cannot {}: {}", describe(step_of(cluster_, action)), cause)});
        }
      }
      for (const Action& action : wave) {
        if (action.kind == ActionKind::kMove) positions_[action.workload] = action.node;
        if (action.kind == ActionKind::kClose && !cluster_.nodes[action.node].closure)
          closed_by_us_[action.node] = true;
        if (action.kind == ActionKind::kOpen) closed_by_us_[action.node] = false;
      }
      actions = {end, actions.end()};
    }
    return violations;
  }

 private:
  std::string_view objection_to(const Action& action) {
    if (action.kind == ActionKind::kGrow) {
      const auto& pools = context_.policy().pools;
      const auto pool = std::ranges::find(pools, action.pool, &PowerPool::name);
      return pool != pools.end() && pool->grows
                 ? ""
                 : "the configuration has no such pool with a command to grow it";
    }
    const Node& node = cluster_.nodes[action.node];
    if (action.kind == ActionKind::kPowerOff) return objection_to_stopping(action.node);
    if ((action.kind == ActionKind::kPowerOn || action.spare) && node.power_info.disabled)
      return "evenkeel power disable has been given for it";
    if (action.kind == ActionKind::kPowerOn) return node.power == Power::kOn ? "it is on" : "";
    if (!action.spare) return {};
    if (moved_) return "that must be done before anything moves";
    if (node.closure && !node.is_spare()) return "it is closed, and not as a spare";
    return action.kind == ActionKind::kOpen && node.power != Power::kOn ? "it is not up" : "";
  }

  std::string_view objection_to_stopping(NodeId id) {
    const Node& node = cluster_.nodes[id];
    if (!closed_by_us_[id]) return "evenkeel must have closed it in an earlier wave";
    if (node.power != Power::kOn) return "it is not up";
    if (used_[id]) return "it has work";
    if (votes_) *votes_ -= node.votes;
    if (votes_.value_or(0) < 0) return "the quorum needs its vote";
    return obstacle_to_stopping(pool_of(context_.policy().pools, node), node);
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  Positions positions_;
  NodeSet used_;
  NodeSet closed_by_us_;
  std::optional<std::int64_t> votes_;
  bool moved_ = false;
};

}  // namespace

std::vector<Violation> check_power(const PlanningContext& context, const Plan& plan) {
  return PowerReplay(context).run(plan.actions);
}

}  // namespace evenkeel::check
