#pragma once

#include <string>
#include <vector>

#include "model/cluster.h"

/// Replicas that do not exist yet. Each is modelled on one that does.
namespace evenkeel {

struct ReplicaModel {
  WorkloadId id{};
  /// The owner's replicas differ in size, as they may during a rollout.
  bool is_one_of_several = false;
};

/// Chooses the largest of an owner's replicas. If `name` is that of a revision, it chooses among those alone.
[[nodiscard]] ReplicaModel model_among(const Cluster& cluster, const std::vector<WorkloadId>& replicas,
                                       const std::string& name);

/// Returns an unnamed, waiting replica of a workload, and adds its profile. It has yet to get any volume of
/// its own, and is bound by those that it shares.
[[nodiscard]] Workload fresh_replica(Cluster& cluster, WorkloadId like);

}  // namespace evenkeel
