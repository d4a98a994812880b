#include "model/overcommit.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/load_metric.h"

namespace evenkeel {
namespace {

constexpr std::string_view kLimitEnding = " within its overcommit limit";

void mark_excess(ResourceId limit, Cluster& cluster) {
  std::map<NodeId, std::vector<WorkloadId>> leaving;
  NodeSet open;
  for (const Node& node : cluster.nodes) open.add(!node.closure);
  for (const WorkloadId id : excess_workloads(cluster, limit, positions_of(cluster), open))
    leaving[cluster.workloads[id].node.value_or(NodeId{})].push_back(id);
  for (const auto& [node, workloads] : leaving) {
    Filter elsewhere{FilterKind::kPlacement, limit_in_words(cluster, limit, node),
                     NodeSet(cluster.nodes.size(), true)};
    elsewhere.allowed[node] = false;
    const FilterId filter = cluster.filters.add(std::move(elsewhere));
    amend(cluster, workloads, [&](Profile& profile) { profile.filters.push_back(filter); });
  }
}

}  // namespace

void limit_overcommit(ResourceId resource, std::int64_t percent, Cluster& cluster) {
  if (percent == 0) return;
  const Resource own = cluster.resources[resource];
  const ResourceId limit = cluster.resources.add({own.name + std::string(kLimitEnding), own.unit});
  for (Node& node : cluster.nodes) {
    node.capacity.add(std::min(kLargestAmount, amount_within(percent * kPoint, node.capacity[resource])));
  }
  for (Profile& profile : cluster.profiles) {
    if (const Amount amount = profile.request(resource); amount > 0)
      profile.requests.push_back({limit, amount});
  }
  mark_excess(limit, cluster);
}

std::vector<ResourceId> overcommit_limits(const Cluster& cluster) {
  std::vector<ResourceId> limits;
  for (const ResourceId id : cluster.resources.ids()) {
    if (cluster.resources[id].name.ends_with(kLimitEnding)) limits.push_back(id);
  }
  return limits;
}

std::string limit_in_words(const Cluster& cluster, ResourceId limit, NodeId node) {
  const std::string_view name = cluster.resources[limit].name;
  return fmt::format("{} overcommit limit of {}", name.substr(0, name.size() - kLimitEnding.size()),
                     cluster.nodes[node].name);
}

bool marks_excess(const Filter& filter) {
  return filter.words.starts_with("cpu overcommit limit of ") ||
         filter.words.starts_with("memory overcommit limit of ");
}

std::vector<WorkloadId> excess_workloads(const Cluster& cluster, ResourceId limit, const Positions& positions,
                                         const NodeSet& open) {
  const LoadMetric metric{limit, Figure::kRequested};
  Table<NodeId, Amount> load = loads(cluster, positions, metric);
  const auto is_over = [&](NodeId id) { return load[id] > cluster.nodes[id].capacity[limit]; };
  std::vector<WorkloadId> candidates;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const auto node = positions[id];
    const auto is_firm = [](const Protection& hold) { return !has_flag(hold.kind); };
    if (node && is_over(*node) && amount_of(cluster, id, metric) > 0 &&
        std::ranges::none_of(cluster.profile_of(id).protections, is_firm)) {
      candidates.push_back(id);
    }
  }
  std::ranges::stable_sort(candidates, {}, [&](WorkloadId id) {
    return std::pair{cluster.profile_of(id).protections.size(), -amount_of(cluster, id, metric)};
  });
  std::vector<WorkloadId> excess;
  for (const WorkloadId id : candidates) {
    const NodeId home = positions[id].value_or(NodeId{});
    const Amount amount = amount_of(cluster, id, metric);
    const auto takes_it = [&](NodeId other) {
      const Node& node = cluster.nodes[other];
      return open[other] && load[other] + amount <= node.capacity[limit] &&
             std::ranges::all_of(cluster.profile_of(id).filters, [&](FilterId filter) {
               return cluster.filters[filter].allowed[other] || marks_excess(cluster.filters[filter]);
             });
    };
    if (!is_over(home) || std::ranges::none_of(load.ids(), takes_it)) continue;
    load[home] -= amount;
    excess.push_back(id);
  }
  return excess;
}

}  // namespace evenkeel
