#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

/// Operators think of owners, such as a Deployment, while programs need the names of single workloads. A
/// message is therefore written with those names, and a report for people rewords it by owner.
namespace evenkeel {

using Mentions = std::vector<std::vector<WorkloadId>>;

/// Returns the workloads as a phrase of their names, and adds them to `mentions`.
[[nodiscard]] std::string mention(const Cluster& cluster, const std::vector<WorkloadId>& workloads,
                                  Mentions& mentions);

/// One entry for each owner, those with the most workloads first: "3 of shop/web". A workload that has no
/// sibling in the list keeps its own name.
[[nodiscard]] std::vector<std::string> owners_of(const Cluster& cluster,
                                                 const std::vector<WorkloadId>& workloads);

/// Returns `text` with each phrase that mention() gave replaced by one of owners.
[[nodiscard]] std::string by_owner(const Cluster& cluster, std::string text, const Mentions& mentions);

/// The workloads of the owner of this name, which may lack its namespace if that leaves no doubt.
[[nodiscard]] std::vector<WorkloadId> replicas_of(const Cluster& cluster, std::string_view owner);
/// The same, which also takes the name of a revision such as a ReplicaSet. Throws PolicyError, naming `flag`
/// and the nearest owner, if there are none.
[[nodiscard]] std::vector<WorkloadId> require_replicas_of(const Cluster& cluster, const std::string& owner,
                                                          std::string_view flag);

}  // namespace evenkeel
