#pragma once

#include <span>
#include <vector>

#include "model/planning_context.h"
#include "search/problem.h"

namespace evenkeel::planner {

using search::Bin;
using search::BinRange;
using search::Item;

/// One dimension of the numeric problem.
struct Axis {
  LoadMetric metric;
  bool fitted = false;
  bool limited = false;
  bool balanced = false;
};

struct PoolBins {
  BinRange all;
  /// A prefix of `all`.
  BinRange balanced;
};

/// A cluster as a numeric problem, and the way back. A bin is a node. An item is a workload, or
/// several that share a node and must stay together.
class ProblemMapping {
 public:
  /// The problem starts from `positions`. The scope must outlive the layout.
  ProblemMapping(const PlanningContext& context, const Positions& positions);
  ProblemMapping(const ProblemMapping&) = delete;
  ProblemMapping& operator=(const ProblemMapping&) = delete;
  ~ProblemMapping() = default;

  [[nodiscard]] const PlanningContext& context() const { return context_; }
  [[nodiscard]] const Cluster& cluster() const { return context_.cluster(); }
  [[nodiscard]] const search::Problem& problem() const { return problem_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  /// In the order of PlanningContext::pools().
  [[nodiscard]] const std::vector<PoolBins>& pools() const { return pools_; }
  [[nodiscard]] BinRange pooled_bins() const { return {0, pools_.empty() ? 0 : pools_.back().all.last}; }

  [[nodiscard]] NodeId node(Bin bin) const { return nodes_[bin]; }
  [[nodiscard]] Bin bin(NodeId node) const { return bins_[node]; }
  [[nodiscard]] Item item(WorkloadId workload) const { return items_[workload]; }
  [[nodiscard]] std::span<const WorkloadId> members(Item item) const {
    return std::span(members_).subspan(first_member_[item], first_member_[item + 1] - first_member_[item]);
  }
  [[nodiscard]] const Profile& profile(Item item) const {
    return cluster().profile_of(members(item).front());
  }
  /// One item of each kind.
  [[nodiscard]] const std::vector<Item>& exemplars() const { return exemplars_; }

  [[nodiscard]] Amount capacity(std::size_t axis, Bin bin) const {
    return cluster().nodes[nodes_[bin]].capacity[axes_[axis].metric.resource];
  }
  /// How much an item's members like a bin.
  [[nodiscard]] std::int64_t liking(Item item, Bin bin) const;
  /// Waiting items stay unplaced: room is kept for them, but placing them is the platform's job.
  [[nodiscard]] Positions positions(std::span<const Bin> bins) const;

 private:
  void order_bins();
  void bundle(const Positions& positions);
  void choose_axes(const Positions& positions);
  void add_items(const Positions& positions);
  std::uint32_t add_kind(Item item, bool waiting);
  void add_masks();
  void classify_bins();

  const PlanningContext& context_;
  search::Problem problem_;
  std::vector<Axis> axes_;
  std::vector<PoolBins> pools_;
  std::vector<NodeId> nodes_;
  Table<NodeId, Bin> bins_;
  Table<WorkloadId, Item> items_;
  std::vector<WorkloadId> members_;
  std::vector<std::uint32_t> first_member_;
  std::vector<Item> exemplars_;
};

/// Why the room that a waiting workload needs cannot be judged, or nothing if it can.
[[nodiscard]] const Protection* unjudged(const Profile& profile);

}  // namespace evenkeel::planner
