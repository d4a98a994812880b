#include <algorithm>

#include "planner/errands.h"

namespace evenkeel::planner {

/// The nodes' loads against one errand's marks.
class ErrandRun::Gauges {
 public:
  Gauges(const ErrandRun& run, const Errand& errand)
      : cluster_(run.cluster_), residents_(cluster_.nodes.size()) {
    for (const Watermarks& marks : errand.marks) {
      const Gauge gauge{marks.resource, errand.measured && marks.resource <= kMemory ? Figure::kMeasured
                                                                                     : Figure::kRequested};
      meters_.push_back({gauge, marks, loads(cluster_, run.positions_, gauge)});
      for (const auto& [node, amount] : marks.unowned) meters_.back().load[node] += amount;
    }
    for (const NodeId id : cluster_.nodes.ids()) {
      const Node& node = cluster_.nodes[id];
      const bool known =
          (!errand.measured || node.own_use) && std::ranges::all_of(meters_, [&](const Meter& meter) {
            // A node without some device uses none. One without a figure cannot be judged.
            const ResourceId resource = meter.gauge.resource;
            return node.capacity[resource] > 0 ||
                   (resource > kMemory && cluster_.resources[resource].requests_fit != Fit::kNever);
          });
      if (known && run.errands_.nodes[id] && node.power == Power::kOn) nodes.push_back(id);
    }
    for (Meter& meter : meters_) {
      if (!errand.around_mean || nodes.empty()) break;
      Share sum = 0;
      for (const NodeId id : nodes) sum += share(meter, id, meter.load[id]);
      const Share mean = sum / std::ssize(nodes);
      meter.marks = {meter.gauge.resource, std::max<Share>(0, mean - meter.marks.low),
                     std::min(kFull, mean + meter.marks.high)};
    }
    for (const WorkloadId id : errand.workloads) {
      if (run.is_in_play(id)) residents_[run.home(id)].push_back(id);
    }
  }

  [[nodiscard]] bool is_under(NodeId node) const {
    return std::ranges::all_of(
        meters_, [&](const Meter& meter) { return meter.load[node] <= bound(meter, node, meter.marks.low); });
  }
  /// How far it is above its high marks, in all.
  [[nodiscard]] Share excess(NodeId node) const {
    Share sum = 0;
    for (const Meter& meter : meters_) sum += relief(meter, node, kLargestAmount);
    return sum;
  }
  /// How much of that goes with one workload.
  [[nodiscard]] Share relief(NodeId node, WorkloadId id) const {
    Share sum = 0;
    for (const Meter& meter : meters_) sum += relief(meter, node, amount_of(cluster_, id, meter.gauge));
    return sum;
  }
  /// The node's highest load with the workload on it. Nothing if that is above a high mark.
  [[nodiscard]] std::optional<Share> load_with(NodeId node, WorkloadId id) const {
    Share highest = 0;
    for (const Meter& meter : meters_) {
      const Amount load = meter.load[node] + amount_of(cluster_, id, meter.gauge);
      if (load > bound(meter, node, meter.marks.high)) return std::nullopt;
      highest = std::max(highest, share(meter, node, load));
    }
    return highest;
  }
  void shift(WorkloadId id, NodeId from, NodeId to) {
    for (Meter& meter : meters_) {
      meter.load[from] -= amount_of(cluster_, id, meter.gauge);
      meter.load[to] += amount_of(cluster_, id, meter.gauge);
    }
  }
  /// The errand's own, as they were at the start.
  [[nodiscard]] const std::vector<WorkloadId>& residents(NodeId node) const { return residents_[node]; }

  /// Those that the errand sees.
  std::vector<NodeId> nodes;

 private:
  struct Meter {
    Gauge gauge;
    Watermarks marks;
    Table<NodeId, Amount> load;
  };

  [[nodiscard]] Share share(const Meter& meter, NodeId node, Amount amount) const {
    return share_of(amount, cluster_.nodes[node].capacity[meter.gauge.resource]);
  }
  [[nodiscard]] Amount bound(const Meter& meter, NodeId node, Share mark) const {
    return amount_within(mark, cluster_.nodes[node].capacity[meter.gauge.resource]);
  }
  [[nodiscard]] Share relief(const Meter& meter, NodeId node, Amount amount) const {
    const Amount gain = std::min(amount, meter.load[node] - bound(meter, node, meter.marks.high));
    return gain > 0 ? 1 + share(meter, node, gain) : 0;
  }

  const Cluster& cluster_;
  std::vector<Meter> meters_;
  Table<NodeId, std::vector<WorkloadId>> residents_;
};

void ErrandRun::shed(const Errand& errand) {
  Gauges gauges(*this, errand);
  NodeSet under(cluster_.nodes.size());
  std::vector<NodeId> over;
  for (const NodeId node : gauges.nodes) {
    under[node] = !scope_.role(node).closed && gauges.is_under(node);
    if (gauges.excess(node) > 0) over.push_back(node);
  }
  std::ranges::stable_sort(over, std::greater{}, [&](NodeId node) { return gauges.excess(node); });
  const bool has_takers = std::ranges::count(under, true) > errand.too_few_nodes;
  for (const NodeId node : over) {
    if (has_takers) {
      shed_from(errand, node, gauges.residents(node), under, gauges);
    } else {
      for (const WorkloadId id : gauges.residents(node))
        add_cause(left_[&errand].causes, "too few nodes are below the low marks", id);
    }
  }
}

void ErrandRun::shed_from(const Errand& errand, NodeId node, const std::vector<WorkloadId>& residents,
                          const NodeSet& under, Gauges& gauges) {
  for (std::vector<WorkloadId> untried = residents;;) {
    std::erase_if(untried, [&](WorkloadId id) { return gauges.relief(node, id) == 0; });
    if (untried.empty()) return;
    const auto best = std::ranges::max_element(untried, {}, [&](WorkloadId id) {
      return std::pair{-std::int64_t{cluster_.profile_of(id).priority}, gauges.relief(node, id)};
    });
    const WorkloadId id = *best;
    untried.erase(best);
    const auto rank = [&](NodeId to) {
      return under[to] && liking(id, to) >= liking(id, node) ? gauges.load_with(to, id) : std::nullopt;
    };
    if (try_move(errand, id, rank)) gauges.shift(id, node, home(id));
  }
}

void ErrandRun::empty(const Errand& errand) {
  const Gauges gauges(*this, errand);
  NodeSet takers(cluster_.nodes.size());
  std::vector<NodeId> sources;
  for (const NodeId node : gauges.nodes) {
    takers[node] = !gauges.is_under(node);
    if (!takers[node]) sources.push_back(node);
  }
  if (std::ssize(sources) <= errand.too_few_nodes || sources.size() == gauges.nodes.size()) return;
  Table<NodeId, std::vector<WorkloadId>> occupants(cluster_.nodes.size());
  for (const WorkloadId id : positions_.ids()) {
    const bool evicted = taken_.contains(id) && positions_[id] == cluster_.workloads[id].node;
    if (positions_[id] && cluster_.profile_of(id).occupies() && !evicted) occupants[home(id)].push_back(id);
  }
  std::ranges::stable_sort(sources, {}, [&](NodeId node) { return occupants[node].size(); });

  for (const NodeId node : sources) {
    std::vector<WorkloadId>& leavers = occupants[node];
    std::ranges::stable_sort(leavers, std::greater{},
                             [&](WorkloadId id) { return cluster_.profile_of(id).request(kCpu); });
    // Moves that leave the node in use gain nothing, so all are tried before any is made.
    const std::vector<NodeId> homes = homes_for(errand, leavers, gauges.residents(node), takers);
    for (std::size_t at = 0; at < homes.size() && is_within_limits(errand, leavers[at]); ++at) {
      shift(leavers[at], homes[at]);
      record(errand, leavers[at], node);
    }
  }
}

std::vector<NodeId> ErrandRun::homes_for(const Errand& errand, const std::vector<WorkloadId>& leavers,
                                         const std::vector<WorkloadId>& listed, const NodeSet& takers) {
  if (leavers.empty() || !std::ranges::all_of(leavers, [&](WorkloadId id) { return is_in_play(id); }))
    return {};
  std::vector<Gauges> shedders;
  for (const Errand& other : errands_.list) {
    if (other.kind == ErrandKind::kShed) shedders.emplace_back(*this, other);
  }
  const NodeId node = home(leavers.front());
  const search::Placement::Mark mark = round_.placement().mark();
  std::vector<NodeId> homes;
  for (const WorkloadId id : leavers) {
    const bool is_listed = std::ranges::count(listed, id) > 0;
    if (!is_listed) add_cause(left_[&errand].causes, "the policy leaves it out", id);
    const auto rank = [&](NodeId to) {
      const auto would_shed = [&](const Gauges& gauges) { return !gauges.load_with(to, id); };
      const bool suits =
          takers[to] && liking(id, to) >= liking(id, node) && std::ranges::none_of(shedders, would_shed);
      return suits ? std::optional(-fullness(to)) : std::nullopt;
    };
    const auto to = is_listed && may_take(errand, id) ? destination(errand, id, rank) : std::nullopt;
    if (!to) break;
    shift(id, *to);
    for (Gauges& gauges : shedders) gauges.shift(id, node, *to);
    homes.push_back(*to);
  }
  round_.placement().rollback(mark);
  for (const WorkloadId id : leavers) positions_[id] = node;
  if (homes.size() < leavers.size()) homes.clear();
  return homes;
}

}  // namespace evenkeel::planner
