#include "model/scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/text.h"
#include "model/policy.h"

namespace evenkeel {
namespace {

constexpr std::int64_t kMostCopies = 10'000;

/// The new id of each old one. A removed workload has none.
template <typename Id>
using Renumbering = Table<Id, std::optional<Id>>;

template <typename Id, typename Value>
Table<Id, Value> in_order(const Table<Id, Value>& table, const std::vector<Id>& order) {
  Table<Id, Value> result;
  for (const Id id : order) result.add(table[id]);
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

void sort_nodes(Cluster& cluster) {
  std::vector<NodeId> order;
  for (const NodeId id : cluster.nodes.ids()) order.push_back(id);
  std::ranges::sort(order, {}, [&](NodeId id) -> const std::string& { return cluster.nodes[id].name; });
  const Renumbering<NodeId> ids = renumbering_of(order, order.size());
  cluster.nodes = in_order(cluster.nodes, order);
  for (Filter& filter : cluster.filters) filter.allowed = in_order(filter.allowed, order);
  for (Topology& topology : cluster.topologies) topology.domain = in_order(topology.domain, order);
  for (Workload& workload : cluster.workloads) {
    if (workload.node) workload.node = ids[*workload.node];
  }
  if (!cluster.descheduling) return;
  cluster.descheduling->nodes = in_order(cluster.descheduling->nodes, order);
  for (DeschedulingTask& task : cluster.descheduling->list) {
    for (Watermarks& marks : task.marks) renumber(marks.unowned, ids);
  }
}

/// Drops every workload that `kept` does not list, and sorts the rest.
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

/// The first `count` names of the form `LIKE+N` that `is_taken` does not know.
template <typename IsTaken>
std::vector<std::string> names_for_copies(const std::string& like, std::int64_t count, IsTaken is_taken) {
  if (count < 1 || count > kMostCopies) {
    throw PolicyError(fmt::format("the scenario asks for {} copies of {}. Give a number from 1 to {}.", count,
                                  like, grouped(kMostCopies)));
  }
  std::vector<std::string> unused;
  for (std::int64_t number = 1; std::ssize(unused) < count; ++number) {
    if (std::string name = fmt::format("{}+{}", like, number); !is_taken(name))
      unused.push_back(std::move(name));
  }
  return unused;
}

template <typename Id>
Id known(std::optional<Id> id, std::string_view noun, const std::string& name) {
  if (id) return *id;
  throw PolicyError(
      fmt::format("the scenario names the {} \"{}\", which the cluster lacks. Check the name.", noun, name));
}

void apply_edit(const AddNodes& edit, Cluster& cluster) {
  const NodeId model = known(cluster.find_node(edit.like), "node", edit.like);
  const auto is_taken = [&](const std::string& name) { return cluster.find_node(name).has_value(); };
  for (const std::string& name : names_for_copies(edit.like, edit.count, is_taken)) {
    Node& node = cluster.nodes[append_copy(cluster, model)];
    // The copy has the model's hardware and labels, and none of its present state.
    node = {.name = name,
            .labels = node.labels,
            .capacity = node.capacity,
            .own_use = node.own_use,
            .manager = node.manager,
            .outside_spread = node.outside_spread,
            .node_set = node.node_set,
            .power_info = {.idle_watts = node.power_info.idle_watts}};
    for (auto& label : node.labels) {
      if (label.second == edit.like) label.second = name;
    }
    if (!node.own_use &&
        std::ranges::any_of(cluster.nodes, [](const Node& other) { return !!other.own_use; }))
      node.own_use = Reading{};
  }
  sort_nodes(cluster);
}

void apply_edit(const RemoveNode& edit, Cluster& cluster) {
  Node& node = cluster.nodes[known(cluster.find_node(edit.node), "node", edit.node)];
  node.closure = Closure{.reason = "being removed", .drains = true};
  node.permanent = false;
}

void apply_edit(const FailNode& edit, Cluster& cluster) {
  const NodeId id = known(cluster.find_node(edit.node), "node", edit.node);
  Node& node = cluster.nodes[id];
  if (cluster.spare_votes && node.power == Power::kOn) *cluster.spare_votes -= node.votes;
  node.power = Power::kUnknown;
  node.own_use.reset();
  for (Workload& workload : cluster.workloads) {
    if (workload.node == id && cluster.profiles[workload.profile].occupies()) workload.node.reset();
  }
}

void apply_edit(const ScaleWorkload& edit, Cluster& cluster) {
  Workload copy = cluster.workloads[known(cluster.find_workload(edit.like), cluster.noun, edit.like)];
  if (edit.by >= 0) {
    copy.node.reset();
    copy.alias.clear();
    const auto is_taken = [&](const std::string& name) { return cluster.find_workload(name).has_value(); };
    for (const std::string& name : names_for_copies(edit.like, edit.by, is_taken)) {
      copy.name = name;
      cluster.workloads.add(copy);
    }
  }
  std::vector<WorkloadId> kept;
  std::vector<WorkloadId> alike;
  for (const WorkloadId id : cluster.workloads.ids())
    (cluster.workloads[id].profile == copy.profile ? alike : kept).push_back(id);
  if (edit.by < -std::ssize(alike)) {
    throw PolicyError(fmt::format("the scenario scales {} by {}, but the cluster has only {} like it.",
                                  edit.like, edit.by, count_of(std::ssize(alike), cluster.noun)));
  }
  std::ranges::stable_sort(alike, {}, [&](WorkloadId id) { return !cluster.workloads[id].node; });
  kept.insert(kept.end(), alike.begin(), alike.end() + std::min<std::int64_t>(edit.by, 0));
  keep_workloads(cluster, std::move(kept));
}

}  // namespace

Cluster edited(Cluster cluster, std::span<const Edit> edits) {
  for (const Edit& edit : edits) std::visit([&](const auto& own) { apply_edit(own, cluster); }, edit);
  return cluster;
}

NodeId append_isolated(Cluster& cluster, Node node) {
  for (Filter& filter : cluster.filters) filter.allowed.add(false);
  for (Topology& topology : cluster.topologies) topology.domain.add(kNoDomain);
  if (cluster.descheduling) cluster.descheduling->nodes.add(false);
  return cluster.nodes.add(std::move(node));
}

NodeId append_copy(Cluster& cluster, NodeId model) {
  Node copy = cluster.nodes[model];
  copy.name = fmt::format("~{:07}", cluster.nodes.size());
  for (const Workload& workload : cluster.workloads) {
    if (workload.node != model || !cluster.profiles[workload.profile].per_node) continue;
    for (const auto& [resource, amount] : cluster.profiles[workload.profile].requests)
      copy.capacity[resource] -= amount;
  }
  const NodeId id = append_isolated(cluster, std::move(copy));
  for (Filter& filter : cluster.filters)
    filter.allowed[id] = filter.kind != FilterKind::kPin && filter.allowed[model];
  for (Topology& topology : cluster.topologies) {
    // A domain that holds the model alone is taken for a host, so the copy gets a domain of its own.
    const std::int32_t domain = topology.domain[model];
    const bool by_host = domain != kNoDomain && std::ranges::count(topology.domain, domain) == 1;
    topology.domain[id] = by_host ? std::ranges::max(topology.domain) + 1 : domain;
  }
  if (cluster.descheduling) cluster.descheduling->nodes[id] = cluster.descheduling->nodes[model];
  return id;
}

}  // namespace evenkeel
