#include "planner/waves.h"

#include <algorithm>
#include <map>
#include <set>

namespace evenkeel::planner {
namespace {

struct Meter {
  LoadMetric metric;
  Share ceiling = kFull;
  Table<NodeId, Amount> load;
};

/// What the earlier unfinished moves lay claim to, whether they are in this wave or still waiting.
class Claims {
 public:
  Claims(const PlanningContext& context, const std::vector<Meter>& meters)
      : context_(context), cluster_(context.cluster()), meters_(meters) {}

  [[nodiscard]] bool in_the_way(const Action& move) const {
    const Profile& profile = cluster_.profile_of(move.workload);
    return moving_.contains(move.workload) || waits_for_room(move) ||
           std::ranges::any_of(profile.memberships,
                               [&](const Membership& m) { return waits_for(m.rule, move); }) ||
           std::ranges::any_of(profile.budgets, [&](BudgetId budget) {
             const auto spent = spent_.find(budget);
             return spent != spent_.end() && spent->second >= cluster_.budgets[budget].per_wave;
           });
  }

  void add(const Action& move, bool in_this_wave) {
    const Profile& profile = cluster_.profile_of(move.workload);
    moving_.insert(move.workload);
    sending_.insert(move.from);
    for (std::size_t at = 0; at < meters_.size(); ++at) {
      arriving_[{at, move.node}] += amount_of(cluster_, move.workload, meters_[at].metric);
    }
    for (const Membership& membership : profile.memberships) {
      const Rule& rule = cluster_.rules[membership.rule];
      if (!rule.hard()) continue;
      auto& domains = touched_[membership.rule];
      domains.insert({context_.domain(rule, move.from), context_.domain(rule, move.node)});
    }
    for (const BudgetId budget : profile.budgets) spent_[budget] += in_this_wave ? 1 : 0;
  }

 private:
  [[nodiscard]] bool waits_for_room(const Action& move) const {
    // With every earlier departure done, the node is no fuller than in the legal order.
    if (!sending_.contains(move.node)) return false;
    for (std::size_t at = 0; at < meters_.size(); ++at) {
      const Meter& meter = meters_[at];
      const auto others = arriving_.find({at, move.node});
      const Amount own = amount_of(cluster_, move.workload, meter.metric);
      const Amount load = meter.load[move.node] + own + (others == arriving_.end() ? 0 : others->second);
      const Amount capacity = cluster_.nodes[move.node].capacity[meter.metric.resource];
      if (own > 0 && load > amount_within(meter.ceiling, capacity)) return true;
    }
    return false;
  }

  [[nodiscard]] bool waits_for(RuleId id, const Action& move) const {
    const Rule& rule = cluster_.rules[id];
    const auto touched = touched_.find(id);
    if (touched == touched_.end() || rule.kind == RuleKind::kTogether || context_.crowded(id)) return false;
    // What a rule on arrival allows depends on every other member, so they go one at a time.
    return rule.kind != RuleKind::kApart || touched->second.contains(context_.domain(rule, move.node));
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  const std::vector<Meter>& meters_;
  std::set<WorkloadId> moving_;
  std::set<NodeId> sending_;
  std::map<std::pair<std::size_t, NodeId>, Amount> arriving_;
  std::map<RuleId, std::set<std::int32_t>> touched_;
  std::map<BudgetId, std::int32_t> spent_;
};

}  // namespace

std::vector<Action> into_waves(const PlanningContext& context, std::vector<Action> moves,
                               std::int32_t first_wave) {
  const Cluster& cluster = context.cluster();
  const Positions start = positions_of(cluster);
  std::vector<Meter> meters;
  for (const LoadMetric metric : context.fitted())
    meters.push_back({metric, kFull, loads(cluster, start, metric)});
  for (const LoadMetric metric : context.limited()) {
    meters.push_back({metric, context.policy().max_load, loads(cluster, start, metric)});
  }

  std::vector<Action> ordered;
  for (std::int32_t wave = first_wave; !moves.empty(); ++wave) {
    const std::size_t begun = ordered.size();
    Claims claims(context, meters);
    std::vector<Action> waiting;
    for (Action& move : moves) {
      const bool waits = claims.in_the_way(move);
      claims.add(move, !waits);
      move.wave = wave;
      (waits ? waiting : ordered).push_back(std::move(move));
    }
    moves = std::move(waiting);
    for (std::size_t at = begun; at < ordered.size(); ++at) {
      for (Meter& meter : meters) {
        const Amount amount = amount_of(cluster, ordered[at].workload, meter.metric);
        meter.load[ordered[at].from] -= amount;
        meter.load[ordered[at].node] += amount;
      }
    }
  }
  return ordered;
}

void mark_overloads(const PlanningContext& context, std::vector<Action>& moves) {
  const Cluster& cluster = context.cluster();
  for (const LoadMetric metric : context.limited()) {
    Table<NodeId, Amount> load = loads(cluster, positions_of(cluster), metric);
    auto departed = moves.begin();
    for (Action& move : moves) {
      for (; departed->wave < move.wave; ++departed)
        load[departed->from] -= amount_of(cluster, departed->workload, metric);
      const Amount amount = amount_of(cluster, move.workload, metric);
      const Amount capacity = cluster.nodes[move.node].capacity[metric.resource];
      load[move.node] += amount;
      if (amount > 0 && load[move.node] > amount_within(context.policy().max_load, capacity))
        move.passes_max_load = true;
    }
  }
}

}  // namespace evenkeel::planner
