#include "planner/explain/reasons.h"

#include <fmt/core.h>

#include <map>

#include "model/overcommit.h"
#include "model/words.h"
#include "planner/explain/evening.h"

namespace evenkeel::planner {
namespace {

constexpr std::string_view kForTheOthers = "is needed for the other moves to reach their goal";

class Reasons {
 public:
  Reasons(const PlanningContext& context, const std::vector<BrokenRule>& broken,
          const std::vector<Action>& moves)
      : context_(context), cluster_(context.cluster()), end_(positions_of(cluster_)) {
    for (const ResourceId limit : overcommit_limits(cluster_)) {
      const Table<NodeId, Amount> load = loads(cluster_, end_, {limit, Figure::kRequested});
      for (const NodeId id : load.ids()) {
        if (load[id] > cluster_.nodes[id].capacity[limit]) passed_limits_.try_emplace(id, limit);
      }
    }
    for (const BrokenRule& rule : broken) {
      if (!context.policy().mends(rule.kind)) continue;
      for (const WorkloadId id : rule.workloads) offences_.try_emplace(id, &rule);
    }
    for (const Action& move : moves) {
      end_[move.workload] = move.node;
      last_arrivals_[move.node] = &move;
      first_departures_.try_emplace(move.from, &move);
    }
    in_use_ = nodes_in_use(cluster_, end_);
  }

  [[nodiscard]] std::string reason(const Action& move, Motive motive,
                                   const std::optional<EvenedLoad>& evened) const {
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
    if (const auto limit = passed_limits_.find(move.from);
        limit != passed_limits_.end() && motive == Motive::kMend)
      return "mends " + limit_in_words(cluster_, limit->second, move.from);
    if (context_.relieved() == move.from) return "relieves " + from;
    if (context_.goal() == Goal::kPack && !in_use_[move.from] && motive != Motive::kRoom)
      return "empties " + from;
    if (motive == Motive::kBalance) return for_balance(move, evened);
    if (motive == Motive::kSurvive) return "helps the cluster survive the loss of a node";
    if (motive == Motive::kRoom) return "helps to make room for waiting work";
    return makes_way(move).value_or(std::string(kForTheOthers));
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

  [[nodiscard]] std::string for_balance(const Action& move, const std::optional<EvenedLoad>& evened) const {
    if (evened) {
      return fmt::format("evens out {}: {} against {}", cluster_.resources[evened->resource].name,
                         percent(evened->from), percent(evened->to));
    }
    if (auto way = makes_way(move)) return std::move(*way);
    const auto departure = first_departures_.find(move.node);
    if (departure == first_departures_.end()) return std::string(kForTheOthers);
    return fmt::format("offsets the departure of {} from {}", cluster_.title(departure->second->workload),
                       cluster_.nodes[move.node].name);
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  Positions end_;
  /// Holds an overcommit limit for each node that is over one before the plan.
  std::map<NodeId, ResourceId> passed_limits_;
  NodeSet in_use_;
  std::map<WorkloadId, const BrokenRule*> offences_;
  std::map<NodeId, const Action*> last_arrivals_;
  std::map<NodeId, const Action*> first_departures_;
};

}  // namespace

void give_reasons(const PlanningContext& context, const std::vector<BrokenRule>& broken,
                  const Table<WorkloadId, Motive>& motives, std::vector<Action>& moves) {
  const Reasons reasons(context, broken, moves);
  const auto evened = evened_loads(context, motives, moves);
  for (std::size_t at = 0; at < moves.size(); ++at) {
    Action& move = moves[at];
    if (move.reason.empty()) move.reason = reasons.reason(move, motives[move.workload], evened[at]);
  }
}

}  // namespace evenkeel::planner
