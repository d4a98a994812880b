#include <algorithm>

#include "planner/descheduling/tasks.h"

namespace evenkeel::planner {

/// Holds the nodes' loads and compares them with one task's watermarks.
class TaskRun::NodeLoads {
 public:
  NodeLoads(const TaskRun& run, const DeschedulingTask& task)
      : cluster_(run.cluster_), residents_(cluster_.nodes.size()) {
    for (const Watermarks& marks : task.marks) {
      const LoadMetric metric{marks.resource, task.measured && marks.resource <= kMemory
                                                  ? Figure::kMeasured
                                                  : Figure::kRequested};
      meters_.push_back({metric, marks, loads(cluster_, run.positions_, metric)});
      for (const auto& [node, amount] : marks.unowned) meters_.back().load[node] += amount;
    }
    for (const NodeId id : cluster_.nodes.ids()) {
      const Node& node = cluster_.nodes[id];
      const bool known =
          (!task.measured || node.own_use) && std::ranges::all_of(meters_, [&](const Meter& meter) {
            // A node that lacks a device uses none of it, and can be judged. A node that lacks a load figure
            // cannot.
            const ResourceId resource = meter.metric.resource;
            return node.capacity[resource] > 0 ||
                   (resource > kMemory && cluster_.resources[resource].requests_fit != Fit::kNever);
          });
      if (known && run.tasks_.nodes[id] && node.power == Power::kOn) nodes.push_back(id);
    }
    for (Meter& meter : meters_) {
      if (!task.around_mean || nodes.empty()) break;
      Share sum = 0;
      for (const NodeId id : nodes) sum += share(meter, id, meter.load[id]);
      const Share mean = sum / std::ssize(nodes);
      meter.marks = {meter.metric.resource, std::max<Share>(0, mean - meter.marks.low),
                     std::min(kFull, mean + meter.marks.high)};
    }
    for (const WorkloadId id : task.workloads) {
      if (run.is_in_play(id)) residents_[run.home(id)].push_back(id);
    }
  }

  [[nodiscard]] bool is_under(NodeId node) const {
    return std::ranges::all_of(
        meters_, [&](const Meter& meter) { return meter.load[node] <= bound(meter, node, meter.marks.low); });
  }
  /// Returns how far the node is above its high marks, summed over the resources.
  [[nodiscard]] Share excess(NodeId node) const {
    Share sum = 0;
    for (const Meter& meter : meters_) sum += relief(meter, node, kLargestAmount);
    return sum;
  }
  /// Returns how much of excess() would leave with one workload.
  [[nodiscard]] Share relief(NodeId node, WorkloadId id) const {
    Share sum = 0;
    for (const Meter& meter : meters_) sum += relief(meter, node, amount_of(cluster_, id, meter.metric));
    return sum;
  }
  /// Returns the node's highest load with the workload added, or nothing if a load would pass its high mark.
  [[nodiscard]] std::optional<Share> load_with(NodeId node, WorkloadId id) const {
    Share highest = 0;
    for (const Meter& meter : meters_) {
      const Amount load = meter.load[node] + amount_of(cluster_, id, meter.metric);
      if (load > bound(meter, node, meter.marks.high)) return std::nullopt;
      highest = std::max(highest, share(meter, node, load));
    }
    return highest;
  }
  void shift(WorkloadId id, NodeId from, NodeId to) {
    for (Meter& meter : meters_) {
      meter.load[from] -= amount_of(cluster_, id, meter.metric);
      meter.load[to] += amount_of(cluster_, id, meter.metric);
    }
  }
  /// Returns the task's workloads that were on the node when these loads were taken.
  [[nodiscard]] const std::vector<WorkloadId>& residents(NodeId node) const { return residents_[node]; }

  /// The task can judge these nodes, and ignores the rest.
  std::vector<NodeId> nodes;

 private:
  struct Meter {
    LoadMetric metric;
    Watermarks marks;
    Table<NodeId, Amount> load;
  };

  [[nodiscard]] Share share(const Meter& meter, NodeId node, Amount amount) const {
    return share_of(amount, cluster_.nodes[node].capacity[meter.metric.resource]);
  }
  [[nodiscard]] Amount bound(const Meter& meter, NodeId node, Share mark) const {
    return amount_within(mark, cluster_.nodes[node].capacity[meter.metric.resource]);
  }
  [[nodiscard]] Share relief(const Meter& meter, NodeId node, Amount amount) const {
    const Amount gain = std::min(amount, meter.load[node] - bound(meter, node, meter.marks.high));
    return gain > 0 ? 1 + share(meter, node, gain) : 0;
  }

  const Cluster& cluster_;
  std::vector<Meter> meters_;
  Table<NodeId, std::vector<WorkloadId>> residents_;
};

void TaskRun::shed(const DeschedulingTask& task) {
  NodeLoads node_loads(*this, task);
  NodeSet under(cluster_.nodes.size());
  std::vector<NodeId> over;
  for (const NodeId node : node_loads.nodes) {
    under[node] = !context_.role(node).closed && node_loads.is_under(node);
    if (node_loads.excess(node) > 0) over.push_back(node);
  }
  std::ranges::stable_sort(over, std::greater{}, [&](NodeId node) { return node_loads.excess(node); });
  const bool has_takers = std::ranges::count(under, true) > task.too_few_nodes;
  for (const NodeId node : over) {
    if (has_takers) {
      shed_from(task, node, node_loads.residents(node), under, node_loads);
    } else {
      for (const WorkloadId id : node_loads.residents(node))
        add_cause(left_[&task].causes, "too few nodes are below the low marks", id);
    }
  }
}

void TaskRun::shed_from(const DeschedulingTask& task, NodeId node, const std::vector<WorkloadId>& residents,
                        const NodeSet& under, NodeLoads& node_loads) {
  for (std::vector<WorkloadId> untried = residents;;) {
    std::erase_if(untried, [&](WorkloadId id) { return node_loads.relief(node, id) == 0; });
    if (untried.empty()) return;
    const auto best = std::ranges::max_element(untried, {}, [&](WorkloadId id) {
      return std::pair{-std::int64_t{cluster_.profile_of(id).priority}, node_loads.relief(node, id)};
    });
    const WorkloadId id = *best;
    untried.erase(best);
    const auto rank = [&](NodeId to) {
      return under[to] && liking(id, to) >= liking(id, node) ? node_loads.load_with(to, id) : std::nullopt;
    };
    if (try_move(task, id, rank)) node_loads.shift(id, node, home(id));
  }
}

void TaskRun::empty(const DeschedulingTask& task) {
  const NodeLoads node_loads(*this, task);
  NodeSet takers(cluster_.nodes.size());
  std::vector<NodeId> sources;
  for (const NodeId node : node_loads.nodes) {
    takers[node] = !node_loads.is_under(node);
    if (!takers[node]) sources.push_back(node);
  }
  if (std::ssize(sources) <= task.too_few_nodes || sources.size() == node_loads.nodes.size()) return;
  Table<NodeId, std::vector<WorkloadId>> occupants(cluster_.nodes.size());
  for (const WorkloadId id : positions_.ids()) {
    const bool evicted = taken_.contains(id) && positions_[id] == cluster_.workloads[id].node;
    if (positions_[id] && cluster_.profile_of(id).occupies() && !evicted) occupants[home(id)].push_back(id);
  }
  std::ranges::stable_sort(sources, {}, [&](NodeId node) { return occupants[node].size(); });

  for (const NodeId node : sources) {
    std::vector<WorkloadId>& candidates = occupants[node];
    std::ranges::stable_sort(candidates, std::greater{},
                             [&](WorkloadId id) { return cluster_.profile_of(id).request(kCpu); });
    // Moves that leave the node in use gain nothing, so all are tried before any is made.
    const std::vector<NodeId> homes = homes_for(task, candidates, node_loads.residents(node), takers);
    for (std::size_t at = 0; at < homes.size() && is_within_limits(task, candidates[at]); ++at) {
      shift(candidates[at], homes[at]);
      record(task, candidates[at], node);
    }
  }
}

std::vector<NodeId> TaskRun::homes_for(const DeschedulingTask& task,
                                       const std::vector<WorkloadId>& candidates,
                                       const std::vector<WorkloadId>& listed, const NodeSet& takers) {
  if (candidates.empty() || !std::ranges::all_of(candidates, [&](WorkloadId id) { return is_in_play(id); }))
    return {};
  std::vector<NodeLoads> shedders;
  for (const DeschedulingTask& other : tasks_.list) {
    if (other.kind == TaskKind::kShed) shedders.emplace_back(*this, other);
  }
  const NodeId node = home(candidates.front());
  const search::Placement::Mark mark = round_.placement().mark();
  std::vector<NodeId> homes;
  for (const WorkloadId id : candidates) {
    const bool is_listed = std::ranges::count(listed, id) > 0;
    if (!is_listed) add_cause(left_[&task].causes, "the policy leaves it out", id);
    const auto rank = [&](NodeId to) {
      const auto would_shed = [&](const NodeLoads& node_loads) { return !node_loads.load_with(to, id); };
      const bool suits =
          takers[to] && liking(id, to) >= liking(id, node) && std::ranges::none_of(shedders, would_shed);
      return suits ? std::optional(-fullness(to)) : std::nullopt;
    };
    const auto to = is_listed && may_take(task, id) ? destination(task, id, rank) : std::nullopt;
    if (!to) break;
    shift(id, *to);
    for (NodeLoads& node_loads : shedders) node_loads.shift(id, node, *to);
    homes.push_back(*to);
  }
  round_.placement().rollback(mark);
  for (const WorkloadId id : candidates) positions_[id] = node;
  if (homes.size() < candidates.size()) homes.clear();
  return homes;
}

}  // namespace evenkeel::planner
