#include "planner/explain/reasons.h"

#include <fmt/core.h>

#include <map>

#include "model/words.h"

namespace evenkeel::planner {
namespace {

class Reasons {
 public:
  Reasons(const PlanningContext& context, const std::vector<BrokenRule>& broken,
          const std::vector<Action>& moves)
      : context_(context),
        cluster_(context.cluster()),
        end_(positions_of(cluster_)),
        load_(balanced_loads(context, end_)) {
    for (const BrokenRule& rule : broken) {
      if (!context.policy().mends(rule.kind)) continue;
      for (const WorkloadId id : rule.workloads) offences_.try_emplace(id, &rule);
    }
    for (const Action& move : moves) {
      end_[move.workload] = move.node;
      last_arrivals_[move.node] = &move;
    }
    in_use_ = nodes_in_use(cluster_, end_);
  }

  [[nodiscard]] std::string reason(const Action& move, Motive motive) const {
    const std::string& from = cluster_.nodes[move.from].name;
    if (end_[move.workload] != move.node) return "waits here so that others can trade places";
    if (cluster_.workloads[move.workload].node != move.from) return "goes on to its place";
    if (context_.role(move.from).drained) return "drains " + from;
    if (const auto offence = offences_.find(move.workload); offence != offences_.end()) {
      // Every member of a crowded group breaks its rule, and most still will afterwards. A move of one is
      // said to mend the rule only if it was made for that.
      const auto rule = offence->second->rule;
      if (!rule || !context_.crowded(*rule) || motive == Motive::kMend)
        return "mends " + offence->second->words;
    }
    if (context_.relieved() == move.from) return "relieves " + from;
    if (context_.goal() == Goal::kPack && !in_use_[move.from]) return "empties " + from;
    if (motive == Motive::kBalance) return evens_out(move);
    if (motive == Motive::kSurvive) return "helps the cluster survive the loss of a node";
    if (motive == Motive::kRoom) return "helps to make room for waiting work";
    return makes_way(move).value_or("is needed for the other moves to reach their goal");
  }

 private:
  [[nodiscard]] std::optional<std::string> makes_way(const Action& move) const {
    const auto arrival = last_arrivals_.find(move.from);
    if (arrival == last_arrivals_.end()) return std::nullopt;
    const std::string other = cluster_.title(arrival->second->workload);
    const std::string& node = cluster_.nodes[move.from].name;
    if (arrival->second->wave > move.wave) return fmt::format("makes way on {} for {}", node, other);
    return fmt::format("offsets the arrival of {} on {}", other, node);
  }

  [[nodiscard]] std::string evens_out(const Action& move) const {
    std::optional<Share> widest;
    std::string text = "evens out load";
    for (std::size_t at = 0; at < load_.size(); ++at) {
      const LoadMetric metric = context_.balanced()[at];
      const auto share = [&](NodeId node) {
        return share_of(load_[at][node], cluster_.nodes[node].capacity[metric.resource]);
      };
      const Share gap = share(move.from) - share(move.node);
      if (amount_of(cluster_, move.workload, metric) == 0 || (widest && gap <= *widest)) continue;
      widest = gap;
      text = fmt::format("evens out {}: {} against {}", cluster_.resources[metric.resource].name,
                         percent(share(move.from)), percent(share(move.node)));
    }
    return widest.value_or(0) > 0 ? text : makes_way(move).value_or(text);
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  Positions end_;
  /// These are the loads before the plan.
  BalancedLoads load_;
  NodeSet in_use_;
  std::map<WorkloadId, const BrokenRule*> offences_;
  std::map<NodeId, const Action*> last_arrivals_;
};

}  // namespace

void give_reasons(const PlanningContext& context, const std::vector<BrokenRule>& broken,
                  const Table<WorkloadId, Motive>& motives, std::vector<Action>& moves) {
  const Reasons reasons(context, broken, moves);
  for (Action& move : moves) {
    if (move.reason.empty()) move.reason = reasons.reason(move, motives[move.workload]);
  }
}

}  // namespace evenkeel::planner
