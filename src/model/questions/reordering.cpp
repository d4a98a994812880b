#include "model/questions/reordering.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace evenkeel {
namespace {

/// The new id of each old one. A dropped one has none.
template <typename Id>
using Renumbering = Table<Id, std::optional<Id>>;

template <typename Id, typename Value>
Table<Id, Value> in_order(Table<Id, Value>& table, const std::vector<Id>& order) {
  Table<Id, Value> result;
  result.reserve(order.size());
  for (const Id id : order) result.add(std::move(table[id]));
  return result;
}

template <typename Id>
Renumbering<Id> renumbering_of(const std::vector<Id>& order, std::size_t old_size) {
  Renumbering<Id> ids(old_size);
  for (std::size_t at = 0; at < order.size(); ++at) ids[order[at]] = static_cast<Id>(at);
  return ids;
}

template <typename Id>
void renumber(std::vector<Id>& list, const Renumbering<Id>& ids) {
  for (const Id old : std::exchange(list, {})) {
    if (const auto id = ids[old]) list.push_back(*id);
  }
}

template <typename Id, typename Value>
void renumber(std::map<Id, Value>& map, const Renumbering<Id>& ids) {
  for (auto& [old, value] : std::exchange(map, {})) {
    if (const auto id = ids[old]) map.emplace(*id, std::move(value));
  }
}

/// A domain that has lost its last node must leave no gap in the numbers.
void close_gaps(Topology& topology) {
  std::map<std::int32_t, std::int32_t> numbers;
  for (std::int32_t& domain : topology.domain) {
    if (domain != kNoDomain) domain = numbers.try_emplace(domain, std::ssize(numbers)).first->second;
  }
}

}  // namespace

void keep_nodes(Cluster& cluster, std::vector<NodeId> kept) {
  std::ranges::sort(kept, {}, [&](NodeId id) -> const std::string& { return cluster.nodes[id].name; });
  const Renumbering<NodeId> ids = renumbering_of(kept, cluster.nodes.size());
  cluster.nodes = in_order(cluster.nodes, kept);
  for (Filter& filter : cluster.filters) filter.allowed = in_order(filter.allowed, kept);
  for (Topology& topology : cluster.topologies) {
    topology.domain = in_order(topology.domain, kept);
    close_gaps(topology);
  }
  for (Workload& workload : cluster.workloads) {
    if (workload.node) workload.node = ids[*workload.node];
  }
  if (!cluster.descheduling) return;
  cluster.descheduling->nodes = in_order(cluster.descheduling->nodes, kept);
  for (DeschedulingTask& task : cluster.descheduling->list) {
    for (Watermarks& marks : task.marks) renumber(marks.unowned, ids);
  }
}

void keep_workloads(Cluster& cluster, std::vector<WorkloadId> kept) {
  std::ranges::sort(kept, {},
                    [&](WorkloadId id) -> const std::string& { return cluster.workloads[id].name; });
  const Renumbering<WorkloadId> ids = renumbering_of(kept, cluster.workloads.size());
  cluster.workloads = in_order(cluster.workloads, kept);
  if (!cluster.descheduling) return;
  renumber(cluster.descheduling->demands, ids);
  for (DeschedulingTask& task : cluster.descheduling->list) {
    renumber(task.workloads, ids);
    renumber(task.spared, ids);
    renumber(task.counted, ids);
  }
  std::erase_if(cluster.descheduling->list,
                [](const DeschedulingTask& task) { return task.workloads.empty(); });
}

}  // namespace evenkeel
