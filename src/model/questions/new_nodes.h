#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/questions/prices.h"

/// Nodes that do not exist yet. Each resembles a node of the cluster, its model, in labels, taints and
/// per-node workloads, and may be of another machine type.
namespace evenkeel {

/// Whether the filter only keeps a workload to the architectures that it is known to run on.
[[nodiscard]] bool is_about_architecture(const Filter& filter);

/// Whether the node has each kind of device, such as a GPU, that the type has.
[[nodiscard]] bool has_devices_of(const Cluster& cluster, const MachineType& type, const Node& node);

/// The node that a per-node workload waits for, if a scenario has added it.
[[nodiscard]] std::optional<NodeId> intended_node_of(const Cluster& cluster, WorkloadId id);

/// Whether each domain of the topology is one host, so that a new node gets a domain of its own.
[[nodiscard]] bool is_by_host(const Cluster& cluster, const Topology& topology);

/// The cluster must outlive it. Existing ids stay valid, so the cluster is unsorted until it is put in order.
class NodeMaker {
 public:
  explicit NodeMaker(const Cluster& cluster);

  /// Returns an open, empty node that is not added to the cluster. Throws PolicyError if the type has no
  /// quantity for one of the cluster's resources.
  [[nodiscard]] Node draft(NodeId model, const MachineType* type, const std::string& name) const;
  /// Whether such a node would pass a filter.
  [[nodiscard]] bool passes(FilterId filter, NodeId model, const Node& draft) const;
  /// The per-node workloads that a new node gets from its model.
  [[nodiscard]] const std::vector<WorkloadId>& residents(NodeId model) const { return residents_[model]; }
  /// Appends the node and its per-node workloads to `cluster`, which is the maker's own or a copy of it.
  NodeId add(Node draft, NodeId model, Cluster& cluster);

 private:
  const Cluster& cluster_;
  Table<NodeId, std::vector<WorkloadId>> residents_;
  Table<TopologyId, bool> by_host_;
  Table<TopologyId, std::int32_t> next_domain_;
  /// The filter stands for data on one node, which no other has.
  Table<FilterId, bool> is_local_;
};

}  // namespace evenkeel
