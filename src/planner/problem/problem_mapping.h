#pragma once

#include <span>
#include <vector>

#include "model/planning_context.h"
#include "search/problem.h"

/// Translates between the cluster model and the search's numeric problem. A bin is a node. An item is a
/// workload, or several that share a node and must stay together.
namespace evenkeel::planner {

using search::Bin;
using search::BinRange;
using search::Item;

/// One dimension of the numeric problem.
struct Axis {
  LoadMetric metric;
  /// These say whether the metric must stay within capacity, is held to `--max-load`, and is evened out.
  bool fitted = false;
  bool limited = false;
  bool balanced = false;
};

/// The bins of one balance group, which are numbered side by side.
struct PoolBins {
  BinRange all;
  /// These bins are the first ones of `all`.
  BinRange balanced;
};

/// Owns the numeric problem of one cluster, and maps its bins and items back to nodes and workloads.
class ProblemMapping {
 public:
  /// The items' origins are taken from `positions`. The context must outlive the mapping.
  ProblemMapping(const PlanningContext& context, const Positions& positions);
  ProblemMapping(const ProblemMapping&) = delete;
  ProblemMapping& operator=(const ProblemMapping&) = delete;
  ~ProblemMapping() = default;

  [[nodiscard]] const PlanningContext& context() const { return context_; }
  [[nodiscard]] const Cluster& cluster() const { return context_.cluster(); }
  [[nodiscard]] const search::Problem& problem() const { return problem_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  /// Returns the pools in the order of PlanningContext::pools().
  [[nodiscard]] const std::vector<PoolBins>& pools() const { return pools_; }
  /// Returns the balanced bins of each of PlanningContext::node_sets().
  [[nodiscard]] const std::vector<BinRange>& node_sets() const { return node_sets_; }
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
  /// Returns one item of each kind, in the order of the kinds.
  [[nodiscard]] const std::vector<Item>& exemplars() const { return exemplars_; }

  [[nodiscard]] Amount capacity(std::size_t axis, Bin bin) const {
    return cluster().nodes[nodes_[bin]].capacity[axes_[axis].metric.resource];
  }
  /// Returns the summed weights of the members' preferences that the bin's node meets.
  [[nodiscard]] std::int64_t liking(Item item, Bin bin) const;
  /// Translates the items' bins into the workloads' nodes. Waiting work stays unplaced: the plan keeps room
  /// for it, but placing it is the platform's job.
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
  std::vector<BinRange> node_sets_;
  std::vector<NodeId> nodes_;
  Table<NodeId, Bin> bins_;
  Table<WorkloadId, Item> items_;
  std::vector<WorkloadId> members_;
  std::vector<std::uint32_t> first_member_;
  std::vector<Item> exemplars_;
};

/// Returns the protection that keeps a waiting workload's fit from being judged, or null if it can be judged.
[[nodiscard]] const Protection* unjudged(const Profile& profile);

}  // namespace evenkeel::planner
