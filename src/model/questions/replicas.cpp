#include "model/questions/replicas.h"

#include <algorithm>
#include <utility>

namespace evenkeel {
namespace {

/// Binds a workload, and so each later copy of it, to one node with the others.
void keep_on_one_node(Cluster& cluster, WorkloadId id) {
  const RuleId rule =
      cluster.rules.add({.kind = RuleKind::kNear,
                         .words = "the single-node volume of " + cluster.profile_of(id).owner,
                         .topology = cluster.topologies.add(host_topology(cluster.nodes.size()))});
  amend(cluster, {id}, [&](Profile& profile) { profile.memberships.push_back({rule, true, true}); });
}

}  // namespace

ReplicaModel model_among(const Cluster& cluster, const std::vector<WorkloadId>& replicas,
                         const std::string& name) {
  const auto size_of = [&](WorkloadId id) {
    return std::pair{cluster.profile_of(id).request(kCpu), cluster.profile_of(id).request(kMemory)};
  };
  const WorkloadId largest = std::ranges::max(replicas, {}, [&](WorkloadId id) {
    const bool is_named = name.starts_with(cluster.profile_of(id).owner + "-") &&
                          cluster.workloads[id].name.starts_with(name + "-");
    return std::pair{is_named, size_of(id)};
  });
  return {largest, std::ranges::count(replicas, size_of(largest), size_of) < std::ssize(replicas)};
}

Workload fresh_replica(Cluster& cluster, WorkloadId like) {
  if (const auto& shared = cluster.profile_of(like).shared_storage; shared && shared->is_single_node)
    keep_on_one_node(cluster, like);
  Workload copy{.measured = cluster.workloads[like].measured, .disk = cluster.workloads[like].disk};
  Profile profile = cluster.profile_of(like);
  std::erase_if(profile.filters, [&](FilterId id) { return cluster.filters[id].holds_data; });
  if (profile.shared_storage)
    std::ranges::copy(profile.shared_storage->filters, std::back_inserter(profile.filters));
  std::erase_if(profile.protections,
                [](const Protection& own) { return own.kind != ProtectionKind::kUnjudged; });
  profile.dormant = false;
  copy.profile = cluster.profiles.add(std::move(profile));
  return copy;
}

}  // namespace evenkeel
