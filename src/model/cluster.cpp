#include "model/cluster.h"

#include <algorithm>
#include <map>

namespace evenkeel {
namespace {

template <typename Id, typename Value>
std::optional<Id> find_sorted(const Table<Id, Value>& table, std::string_view name) {
  const auto found = std::ranges::lower_bound(table, name, std::less{}, &Value::name);
  if (found == table.end() || found->name != name) return std::nullopt;
  return static_cast<Id>(found - table.begin());
}

}  // namespace

Amount Profile::request(ResourceId resource) const {
  const auto found = std::ranges::find(requests, resource, &Request::resource);
  return found == requests.end() ? 0 : found->amount;
}

std::optional<NodeId> Cluster::find_node(std::string_view wanted) const { return find_sorted(nodes, wanted); }

std::optional<WorkloadId> Cluster::find_workload(std::string_view wanted) const {
  return find_sorted(workloads, wanted);
}

std::optional<ResourceId> Cluster::find_resource(std::string_view wanted) const {
  for (const ResourceId id : resources.ids()) {
    if (resources[id].name == wanted) return id;
  }
  return std::nullopt;
}

std::string Cluster::alias_of(WorkloadId id) const {
  const auto alias = aliases.find(workloads[id].name);
  return alias == aliases.end() ? "" : alias->second;
}

std::string Cluster::title(WorkloadId id) const {
  const std::string alias = alias_of(id);
  return alias.empty() ? workloads[id].name : workloads[id].name + " (" + alias + ")";
}

Positions positions_of(const Cluster& cluster) {
  Positions positions;
  positions.reserve(cluster.workloads.size());
  for (const Workload& workload : cluster.workloads) positions.add(workload.node);
  return positions;
}

Closure our_closure(std::string_view purpose) {
  const bool spare = purpose == kForSpare;
  return {.reason = spare ? "closed by evenkeel as a spare" : "closed by evenkeel",
          .ours = true,
          .drains = purpose == kForMaintenance};
}

void amend(Cluster& cluster, const std::vector<WorkloadId>& workloads,
           const std::function<void(Profile&)>& change) {
  Table<ProfileId, std::int64_t> others(cluster.profiles.size());
  for (const Workload& workload : cluster.workloads) ++others[workload.profile];
  for (const WorkloadId id : workloads) --others[cluster.workloads[id].profile];
  std::map<ProfileId, ProfileId> changed;
  for (const WorkloadId id : workloads) {
    ProfileId& profile = cluster.workloads[id].profile;
    const auto [twin, fresh] = changed.try_emplace(profile, profile);
    if (fresh && others[profile] > 0) twin->second = cluster.profiles.add(Profile(cluster.profiles[profile]));
    if (fresh) change(cluster.profiles[twin->second]);
    profile = twin->second;
  }
}

Topology host_topology(std::size_t nodes) {
  Topology topology{.name = "node"};
  for (std::size_t i = 0; i < nodes; ++i) topology.domain.add(static_cast<std::int32_t>(i));
  return topology;
}

}  // namespace evenkeel
