#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/load_metric.h"
#include "model/policy.h"

/// A policy resolved against one cluster: which nodes take work, which loads count, and what holds a workload
/// in place. The planner and the checker both start from it.
namespace evenkeel {

/// Nodes between which work may move, or whose loads are compared. Reports call such a group a pool, but it
/// is not a power pool.
struct BalanceGroup {
  std::string name;
  std::vector<NodeId> nodes;
  /// The nodes that may take work.
  std::vector<NodeId> open;
  /// The open ones that are not another controller's.
  std::vector<NodeId> balanced;
};

/// What a policy makes of one node, with its drains and openings already in force.
struct NodeRole {
  bool closed = false;
  bool drained = false;
  bool balanced = false;
  /// The position of the node's balance group, which is unset for a node that the selector leaves out.
  std::optional<std::size_t> pool;
  /// The position of its set in PlanningContext::node_sets(), if it is in a balance group.
  std::size_t node_set = 0;
  /// If set, why nothing may arrive. The text follows "it is".
  std::string refusal;
};

/// A policy resolved against one cluster, which must outlive it.
class PlanningContext {
 public:
  /// Throws PolicyError if the policy names something that the cluster lacks.
  PlanningContext(const Cluster& cluster, Policy policy);

  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] Goal goal() const { return policy_.goal.value_or(Goal::kBalance); }
  [[nodiscard]] Figure figure() const { return policy_.usage.value_or(cluster_->default_figure); }
  [[nodiscard]] const NodeRole& role(NodeId node) const { return roles_[node]; }
  /// No work moves from one of these to another.
  [[nodiscard]] const std::vector<BalanceGroup>& pools() const { return pools_; }
  /// Each of these is evened out and reported by itself. They are the pools, except that without `--group-by`
  /// the one pool is divided by Node::node_set. Their open nodes leave out those that are outside the spread.
  [[nodiscard]] const std::vector<BalanceGroup>& node_sets() const { return node_sets_; }
  [[nodiscard]] const BalanceGroup& node_set_of(NodeId node) const {
    return node_sets_[roles_[node].node_set];
  }
  [[nodiscard]] std::optional<NodeId> relieved() const { return relieved_; }

  /// Returns the node of this name. Throws PolicyError, naming `flag`, unless the policy selects such a node.
  [[nodiscard]] NodeId node_named(const std::string& name, std::string_view flag) const;

  /// What is evened out.
  [[nodiscard]] const std::vector<LoadMetric>& balanced() const { return balanced_; }
  /// What must stay within capacity.
  [[nodiscard]] const std::vector<LoadMetric>& fitted() const { return fitted_; }
  /// What `--max-load` applies to.
  [[nodiscard]] const std::vector<LoadMetric>& limited() const { return limited_; }

  /// Whether an apart rule has more members than there are open nodes, and yields to that.
  [[nodiscard]] bool crowded(RuleId rule) const { return crowded_[rule]; }
  /// The node's domain under a rule, or kNoDomain if the rule does not see it.
  [[nodiscard]] std::int32_t domain(const Rule& rule, NodeId node) const;

  /// Everything that keeps a workload on `node`. The list is empty if it may leave.
  [[nodiscard]] std::vector<Protection> holds(WorkloadId workload, NodeId node) const;
  /// Like holds(), without the protections that only rule out a move.
  [[nodiscard]] std::vector<Protection> holds_against_eviction(WorkloadId workload, NodeId node) const;

 private:
  void assign_roles();
  void form_pools();
  void choose_metrics();
  void form_node_sets(BalanceGroup& pool);
  void leave_out_unusable_nodes(BalanceGroup& group);
  void find_crowded_rules();

  const Cluster* cluster_;
  Policy policy_;
  Table<NodeId, NodeRole> roles_;
  std::vector<BalanceGroup> pools_;
  std::vector<BalanceGroup> node_sets_;
  std::optional<NodeId> relieved_;
  std::vector<LoadMetric> balanced_;
  std::vector<LoadMetric> fitted_;
  std::vector<LoadMetric> limited_;
  Table<RuleId, bool> crowded_;
};

/// The loads in each of PlanningContext::balanced().
using BalancedLoads = std::vector<Table<NodeId, Amount>>;
[[nodiscard]] BalancedLoads balanced_loads(const PlanningContext& context, const Positions& positions);
/// A node's load in the balanced metric at position `metric`, or nothing if it lacks the resource or a
/// reading.
[[nodiscard]] std::optional<Share> known_share(const PlanningContext& context, const BalancedLoads& load,
                                               std::size_t metric, NodeId node);
/// The selected nodes, set by set.
[[nodiscard]] std::vector<NodeId> pooled_nodes(const PlanningContext& context);
/// How many of the selected nodes are in use.
[[nodiscard]] std::int64_t count_in_use(const PlanningContext& context, const Positions& positions);
/// Whether a pool's loads are within the threshold, or too low to matter.
[[nodiscard]] bool is_even(const PlanningContext& context, const BalanceGroup& pool,
                           const BalancedLoads& load);

/// The holds as a message gives them: "only replica, needs --allow downtime".
[[nodiscard]] std::string describe(const std::vector<Protection>& holds);

}  // namespace evenkeel
