#include "model/questions/new_nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/policy.h"

namespace evenkeel {
namespace {

/// A device is named under its maker's domain, as in `nvidia.com/gpu`.
bool is_device(const Resource& resource) {
  const std::size_t slash = resource.name.find('/');
  return slash != std::string::npos && resource.name.find('.') < slash;
}

void give_type(const Cluster& cluster, const MachineType& type, Node& node) {
  for (const ResourceId id : cluster.resources.ids()) {
    if (is_device(cluster.resources[id])) node.capacity[id] = 0;
  }
  std::map<std::string, std::string> labels(node.labels.begin(), node.labels.end());
  labels[std::string(kTypeLabel)] = type.name;
  for (const MachineType::Cell& cell : type.cells) {
    if (const auto resource = cluster.find_resource(cell.column)) {
      if (!cell.amount) {
        throw PolicyError(
            fmt::format("{}: \"{}\" is no amount of {}. Give a number.", type.place, cell.text, cell.column));
      }
      node.capacity[*resource] = *cell.amount;
    } else if (cell.text.empty()) {
      labels.erase(cell.column);
    } else if (!cell.amount || labels.contains(cell.column)) {
      // Any other number is a resource that this cluster does not use.
      labels[cell.column] = cell.text;
    }
  }
  node.labels.assign(labels.begin(), labels.end());
  node.price = type.price;
}

}  // namespace

bool is_about_architecture(const Filter& filter) {
  const auto names_it = [](const Selector& own) {
    return std::ranges::count(own, kArchitectureLabel, &Requirement::key) > 0;
  };
  return filter.kind == FilterKind::kHardware && !filter.holds_data && filter.selectors &&
         std::ranges::any_of(*filter.selectors, names_it);
}

bool has_devices_of(const Cluster& cluster, const MachineType& type, const Node& node) {
  return std::ranges::all_of(type.cells, [&](const MachineType::Cell& cell) {
    const std::optional<ResourceId> id = cluster.find_resource(cell.column);
    return !id || !is_device(cluster.resources[*id]) || cell.amount.value_or(0) == 0 ||
           node.capacity[*id] > 0;
  });
}

std::optional<NodeId> intended_node_of(const Cluster& cluster, WorkloadId id) {
  const Boxed<std::string>& name = cluster.profile_of(id).intended_node;
  return name ? cluster.find_node(*name) : std::nullopt;
}

bool is_by_host(const Cluster& cluster, const Topology& topology) {
  if (topology.name.ends_with("zone")) return false;
  std::set<std::int32_t> seen;
  for (const NodeId id : cluster.nodes.ids()) {
    if (topology.domain[id] == kNoDomain) continue;
    const Node& node = cluster.nodes[id];
    const std::string* value = find_label(node.labels, topology.name);
    // Three nodes in three zones look like hosts, but for the label.
    const bool names_more = value != nullptr && *value != node.name && !topology.name.ends_with("hostname");
    if (names_more || !seen.insert(topology.domain[id]).second) return false;
  }
  return true;
}

NodeMaker::NodeMaker(const Cluster& cluster) : cluster_(cluster), residents_(cluster.nodes.size()) {
  for (const WorkloadId id : cluster.workloads.ids()) {
    const std::optional<NodeId> node = cluster.workloads[id].node;
    if (node && cluster.profile_of(id).per_node) residents_[*node].push_back(id);
    if (const std::optional<NodeId> intended = intended_node_of(cluster, id))
      residents_[*intended].push_back(id);
  }
  for (const Topology& topology : cluster.topologies) {
    by_host_.add(is_by_host(cluster, topology));
    next_domain_.add(topology.domain.empty() ? 0 : std::ranges::max(topology.domain) + 1);
  }
  for (const Filter& filter : cluster.filters)
    is_local_.add(filter.holds_data && !filter.selectors && std::ranges::count(filter.allowed, true) == 1);
}

Node NodeMaker::draft(NodeId model, const MachineType* type, const std::string& name) const {
  const Node& like = cluster_.nodes[model];
  Node node{.name = name,
            .labels = like.labels,
            .capacity = like.capacity,
            .own_use = like.own_use,
            .manager = like.manager,
            .outside_spread = like.outside_spread,
            .node_set = like.node_set,
            .price = like.price,
            .power_info = {.idle_watts = like.power_info.idle_watts}};
  for (auto& [key, value] : node.labels) {
    if ((value == like.name && !key.ends_with("zone")) || key.ends_with("hostname")) value = name;
  }
  const auto is_measured = [](const Node& other) { return other.own_use.has_value(); };
  if (like.power != Power::kOn && std::ranges::any_of(cluster_.nodes, is_measured)) node.own_use = Reading{};
  if (type != nullptr) give_type(cluster_, *type, node);
  return node;
}

bool NodeMaker::passes(FilterId filter, NodeId model, const Node& draft) const {
  const Filter& own = cluster_.filters[filter];
  if (!own.selectors) return own.allowed[model] && own.kind != FilterKind::kPin && !is_local_[filter];
  return std::ranges::any_of(*own.selectors,
                             [&](const Selector& selector) { return selects(selector, draft.labels); });
}

NodeId NodeMaker::add(Node draft, NodeId model, Cluster& cluster) {
  for (const FilterId id : cluster.filters.ids()) cluster.filters[id].allowed.add(passes(id, model, draft));
  for (const TopologyId id : cluster.topologies.ids()) {
    auto& domains = cluster.topologies[id].domain;
    domains.add(domains[model] != kNoDomain && by_host_[id] ? next_domain_[id]++ : domains[model]);
  }
  if (cluster.descheduling) cluster.descheduling->nodes.add(cluster.descheduling->nodes[model]);
  const NodeId id = cluster.nodes.add(std::move(draft));
  for (const WorkloadId resident : residents_[model]) {
    Workload copy = cluster.workloads[resident];
    copy.name += "@" + cluster.nodes[id].name;
    copy.node = id;
    if (const Profile& own = cluster.profiles[copy.profile]; own.intended_node) {
      copy.profile = cluster.profiles.add({.requests = own.requests,
                                           .memberships = own.memberships,
                                           .protections = {{ProtectionKind::kNever, "runs on each node"}},
                                           .labels = own.labels,
                                           .owner = own.owner,
                                           .per_node = true});
    }
    cluster.workloads.add(std::move(copy));
  }
  return id;
}

}  // namespace evenkeel
