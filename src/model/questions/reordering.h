#pragma once

#include <vector>

#include "model/cluster.h"

/// Drops and sorts a cluster's nodes and workloads, with every table that refers to them kept in step. No old
/// id holds afterwards.
namespace evenkeel {

/// The workloads of the nodes that `kept` does not list are left waiting.
void keep_nodes(Cluster& cluster, std::vector<NodeId> kept);
void keep_workloads(Cluster& cluster, std::vector<WorkloadId> kept);

}  // namespace evenkeel
