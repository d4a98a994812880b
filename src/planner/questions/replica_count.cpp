#include "planner/questions/replica_count.h"

#include <algorithm>
#include <map>

#include "model/questions/answers.h"
#include "model/questions/new_nodes.h"
#include "planner/questions/rule_counts.h"

namespace evenkeel::planner {
namespace {

/// Each of so many sets of nodes gets a turn at taking the first replica.
constexpr std::size_t kMostOrders = 12;

class ReplicaCounter {
 public:
  ReplicaCounter(const PlanningContext& context, const Positions& positions, WorkloadId replica)
      : context_(context),
        cluster_(context.cluster()),
        profile_(cluster_.profile_of(replica)),
        rules_(context),
        room_(cluster_.nodes.size(), Headroom::kMost),
        limits_(cluster_.nodes.size(), {Obstacle::kCapacity, "the count has reached its limit"}) {
    for (const NodeId id : cluster_.nodes.ids()) screen(id);
    for (const LoadMetric metric : context.fitted()) measure_room(positions, replica, metric, kFull);
    if (const Share limit = context.policy().max_load; limit < kFull) {
      for (const LoadMetric metric : context.limited()) measure_room(positions, replica, metric, limit);
    }
    for (const Membership& member : profile_.memberships) {
      const Rule& rule = cluster_.rules[member.rule];
      if (!rule.hard()) continue;
      rules_.watch(member.rule);
      by_host_[member.rule] = is_by_host(cluster_, cluster_.topologies[rule.topology]);
    }
    for (const WorkloadId id : positions.ids()) {
      if (const auto node = positions[id]; node && !by_host_.empty())
        rules_.add(cluster_.profile_of(id), *node);
    }
  }

  ReplicaCount count() {
    ReplicaCount best{.on_node = room_, .ceiling = ceiling_};
    RuleCounts end = rules_;
    if (by_host_.empty()) {
      for (const std::int64_t copies : room_) best.total = std::min(Headroom::kMost, best.total + copies);
    } else {
      std::vector<std::vector<NodeId>> sets = alike_nodes();
      best.on_node = Table<NodeId, std::int64_t>(room_.size());
      for (std::size_t order = 0; order < std::min(sets.size(), kMostOrders); ++order) {
        RuleCounts rules = rules_;
        if (ReplicaCount tried = fill(sets, rules); tried.total > best.total) {
          best = std::move(tried);
          end = std::move(rules);
        }
        std::ranges::rotate(sets, sets.begin() + 1);
      }
    }
    best.limited_by = obstacles(best.on_node, end);
    return best;
  }

 private:
  void screen(NodeId id) {
    const auto fails = [&](FilterId filter) { return !cluster_.filters[filter].allowed[id]; };
    if (const std::string& refusal = context_.role(id).refusal; !refusal.empty()) {
      limits_[id] = {Obstacle::kClosed, refusal};
    } else if (const auto failed = std::ranges::find_if(profile_.filters, fails);
               failed != profile_.filters.end()) {
      limits_[id] = {Obstacle::kFilter, cluster_.filters[*failed].words};
    } else {
      return;
    }
    room_[id] = 0;
  }

  void measure_room(const Positions& positions, WorkloadId replica, LoadMetric metric, Share limit) {
    const Amount demand = amount_of(cluster_, replica, metric);
    if (demand <= 0) return;
    const Table<NodeId, Amount> load = loads(cluster_, positions, metric);
    Amount all_free = 0;
    for (const NodeId id : room_.ids()) {
      const Amount free =
          std::max<Amount>(0, amount_within(limit, cluster_.nodes[id].capacity[metric.resource]) - load[id]);
      if (context_.role(id).refusal.empty()) all_free = std::min(kLargestAmount * 1024, all_free + free);
      if (free / demand >= room_[id]) continue;
      room_[id] = free / demand;
      limits_[id] = {limit < kFull ? Obstacle::kMaxLoad : Obstacle::kCapacity,
                     cluster_.resources[metric.resource].name};
    }
    ceiling_ = std::min(ceiling_, all_free / demand);
  }

  /// Returns the nodes with room in sets that only rules by host can tell apart, the roomiest first in each.
  [[nodiscard]] std::vector<std::vector<NodeId>> alike_nodes() const {
    std::map<std::vector<std::int32_t>, std::vector<NodeId>> by_domains;
    for (const NodeId id : room_.ids()) {
      std::vector<std::int32_t> domains;
      for (const auto& [rule, by_host] : by_host_) {
        if (!by_host) domains.push_back(context_.domain(cluster_.rules[rule], id));
      }
      if (room_[id] > 0) by_domains[domains].push_back(id);
    }
    std::vector<std::vector<NodeId>> sets;
    for (auto& [domains, nodes] : by_domains) {
      std::ranges::stable_sort(nodes, std::greater{}, [&](NodeId id) { return room_[id]; });
      sets.push_back(std::move(nodes));
    }
    return sets;
  }

  /// Gives one replica to each set in turn, and within a set to each node in turn, until none takes any.
  [[nodiscard]] ReplicaCount fill(const std::vector<std::vector<NodeId>>& sets, RuleCounts& rules) const {
    ReplicaCount count{.on_node = Table<NodeId, std::int64_t>(room_.size()), .ceiling = ceiling_};
    std::vector<std::size_t> next(sets.size());
    const auto place_in = [&](std::size_t at) {
      for (std::size_t tried = 0; tried < sets[at].size(); ++tried) {
        const NodeId node = sets[at][(next[at] + tried) % sets[at].size()];
        if (count.on_node[node] == room_[node]) continue;
        const std::optional<RuleId> refusal = rules.refusal(profile_, node);
        if (refusal && !by_host_.at(*refusal)) return false;
        if (refusal) continue;
        rules.add(profile_, node);
        ++count.on_node[node];
        count.arrivals.push_back(node);
        next[at] += tried + 1;
        return true;
      }
      return false;
    };
    for (std::int64_t before = -1; before < count.total;) {
      before = count.total;
      for (std::size_t at = 0; at < sets.size() && count.total < Headroom::kMost; ++at)
        count.total += place_in(at) ? 1 : 0;
    }
    return count;
  }

  [[nodiscard]] std::vector<Refusal> obstacles(const Table<NodeId, std::int64_t>& placed,
                                               const RuleCounts& rules) const {
    std::map<std::pair<Obstacle, std::string>, std::vector<NodeId>> causes;
    for (const NodeId id : room_.ids()) {
      const std::optional<RuleId> rule = placed[id] < room_[id] ? rules.refusal(profile_, id) : std::nullopt;
      causes[rule ? std::pair{Obstacle::kRule, cluster_.rules[*rule].words} : limits_[id]].push_back(id);
    }
    std::vector<Refusal> found;
    for (auto& [cause, nodes] : causes) found.push_back({cause.first, cause.second, std::move(nodes)});
    std::ranges::stable_sort(found, std::greater{}, [](const Refusal& own) { return own.nodes.size(); });
    return found;
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  const Profile& profile_;
  RuleCounts rules_;
  /// Has an entry for each of the replica's hard rules.
  std::map<RuleId, bool> by_host_;
  /// How many replicas each node has room for, and what stops the next.
  Table<NodeId, std::int64_t> room_;
  Table<NodeId, std::pair<Obstacle, std::string>> limits_;
  std::int64_t ceiling_ = Headroom::kMost;
};

}  // namespace

ReplicaCount count_replicas(const PlanningContext& context, const Positions& positions, WorkloadId replica) {
  return ReplicaCounter(context, positions, replica).count();
}

}  // namespace evenkeel::planner
