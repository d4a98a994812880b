#include "model/load_metric.h"

#include <algorithm>

namespace evenkeel {
namespace {

__extension__ using Wide = __int128;

// Keeps an absurd overload from overflowing the sums that use it.
constexpr Share kLargestShare = 1'000'000 * kFull;

}  // namespace

Amount amount_of(const Cluster& cluster, WorkloadId workload, LoadMetric metric) {
  const auto& measured = cluster.workloads[workload].measured;
  if (metric.figure == Figure::kMeasured && measured) return measured->at(index(metric.resource));
  return cluster.profile_of(workload).request(metric.resource);
}

Amount own_amount(const Node& node, LoadMetric metric) {
  return metric.figure == Figure::kMeasured && node.own_use ? node.own_use->at(index(metric.resource)) : 0;
}

Table<NodeId, Amount> loads(const Cluster& cluster, const Positions& positions, LoadMetric metric) {
  Table<NodeId, Amount> load;
  for (const Node& node : cluster.nodes) load.add(own_amount(node, metric));
  // A profile's requests lie scattered in memory, so each is looked up only once.
  Table<ProfileId, Amount> requests;
  requests.reserve(cluster.profiles.size());
  for (const Profile& profile : cluster.profiles) requests.add(profile.request(metric.resource));
  const bool measured = metric.figure == Figure::kMeasured;
  for (const WorkloadId id : positions.ids()) {
    if (const auto node = positions[id])
      load[*node] += measured ? amount_of(cluster, id, metric) : requests[cluster.workloads[id].profile];
  }
  return load;
}

Share share_of(Amount amount, Amount capacity) {
  if (capacity <= 0) return 0;
  return static_cast<Share>(std::clamp<Wide>(Wide{amount} * kFull / capacity, -kLargestShare, kLargestShare));
}

Amount amount_within(Share share, Amount capacity) {
  return static_cast<Amount>(Wide{share} * capacity / kFull);
}

Extent extent_of(const Cluster& cluster, const Table<NodeId, Amount>& load, ResourceId resource,
                 const std::vector<NodeId>& nodes) {
  std::optional<Extent> extent;
  for (const NodeId node : nodes) {
    const Amount capacity = cluster.nodes[node].capacity[resource];
    if (capacity <= 0) continue;
    const Share share = share_of(load[node], capacity);
    if (!extent) extent = Extent{node, node, share, share};
    if (share < extent->low) extent = Extent{node, extent->highest, share, extent->high};
    if (share > extent->high) extent = Extent{extent->lowest, node, extent->low, share};
  }
  return extent.value_or(Extent{});
}

NodeSet nodes_in_use(const Cluster& cluster, const Positions& positions) {
  NodeSet used(cluster.nodes.size());
  for (const WorkloadId workload : positions.ids()) {
    const auto node = positions[workload];
    if (node && cluster.profile_of(workload).occupies()) used[*node] = true;
  }
  return used;
}

}  // namespace evenkeel
