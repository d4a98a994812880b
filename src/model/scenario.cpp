#include "model/scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "model/owners.h"
#include "model/policy.h"
#include "model/questions/new_nodes.h"
#include "model/questions/reordering.h"
#include "model/questions/replicas.h"
#include "model/words.h"

namespace evenkeel {
namespace {

std::vector<std::string> node_names(const Cluster& cluster) {
  std::vector<std::string> names;
  for (const Node& node : cluster.nodes) names.push_back(node.name);
  return names;
}

std::string nearest_among(const std::string& word, const std::vector<std::string>& names) {
  return names.empty() ? "There is none at all." : fmt::format("The nearest is {}.", nearest(word, names));
}

std::vector<NodeId> nodes_named_by(const Cluster& cluster, const std::string& what) {
  if (const auto node = cluster.find_node(what)) return {*node};
  const std::size_t equals = what.find('=');
  if (equals == std::string::npos) {
    throw PolicyError(
        fmt::format("--lose: there is no node \"{}\". {}", what, nearest_among(what, node_names(cluster))));
  }
  const Labels::value_type wanted{what.substr(0, equals), what.substr(equals + 1)};
  std::vector<NodeId> nodes;
  for (const NodeId id : cluster.nodes.ids()) {
    if (std::ranges::binary_search(cluster.nodes[id].labels, wanted)) nodes.push_back(id);
  }
  if (!nodes.empty()) return nodes;
  std::set<std::string> labels;
  for (const Node& node : cluster.nodes) {
    for (const auto& [key, value] : node.labels) labels.insert(fmt::format("{}={}", key, value));
  }
  // People leave out the key's prefix, as in zone=a.
  const auto whole =
      std::ranges::find_if(labels, [&](const std::string& own) { return own.ends_with("/" + what); });
  throw PolicyError(
      fmt::format("--lose: no node has the label {}. {}", what,
                  nearest_among(whole == labels.end() ? what : *whole, {labels.begin(), labels.end()})));
}

/// Returns one node for each zone on which a node of this type can be modelled. Nodes that have the type's
/// devices come first, and then those that the most workloads may use.
std::vector<NodeId> models_for(const Cluster& cluster, const MachineType& type) {
  Table<FilterId, std::int64_t> users(cluster.filters.size());
  for (const Workload& workload : cluster.workloads) {
    for (const FilterId id : cluster.profiles[workload.profile].filters) ++users[id];
  }
  std::map<std::tuple<bool, bool, std::int64_t>, std::map<std::string, NodeId>> by_refusals;
  for (const NodeId id : cluster.nodes.ids()) {
    const Node& node = cluster.nodes[id];
    std::int64_t refused = 0;
    for (const FilterId filter : users.ids()) {
      const Filter& own = cluster.filters[filter];
      if (own.kind == FilterKind::kTaint && !own.allowed[id]) refused += 1 + users[filter];
    }
    const auto zone =
        std::ranges::find_if(node.labels, [](const auto& label) { return label.first.ends_with("zone"); });
    by_refusals[{!has_devices_of(cluster, type, node), !node.aside.empty() || node.outside_spread, refused}]
        .try_emplace(zone == node.labels.end() ? "" : zone->second, id);
  }
  if (by_refusals.empty())
    throw PolicyError("--add-nodes: the cluster has no node that a new one could resemble.");
  std::vector<NodeId> models;
  for (const auto& entry : by_refusals.begin()->second) models.push_back(entry.second);
  return models;
}

void add_nodes(const std::vector<Scenario::Counted>& additions, const Catalog& catalog, Cluster& cluster) {
  if (additions.empty()) return;
  const Cluster before = cluster;
  NodeMaker maker(before);
  std::map<std::string, std::int64_t> numbers;
  for (const auto& [like, count] : additions) {
    const std::optional<NodeId> model = before.find_node(like);
    const MachineType* type = model ? nullptr : find_type(catalog, like);
    if (!model && type == nullptr) {
      std::vector<std::string> names = node_names(before);
      for (const MachineType& own : catalog) names.push_back(own.name);
      throw PolicyError(fmt::format("--add-nodes: there is no node \"{}\", and {}. {}", like,
                                    catalog.empty() ? "no --catalog of types" : "no such type",
                                    nearest_among(like, names)));
    }
    const std::vector<NodeId> models = model ? std::vector{*model} : models_for(before, *type);
    for (std::int64_t made = 0; made < count;) {
      const std::string name = fmt::format("{}+{}", like, ++numbers[like]);
      if (before.find_node(name)) continue;
      const NodeId own = models[static_cast<std::size_t>(made++) % models.size()];
      maker.add(maker.draft(own, type, name), own, cluster);
    }
  }
}

/// Adds the new replicas to the cluster, and marks those that go.
void scale(const Scenario::Counted& scaling, Cluster& cluster, std::set<WorkloadId>& dropped) {
  std::vector<WorkloadId> replicas = require_replicas_of(cluster, scaling.name, "--scale");
  if (cluster.profile_of(replicas.front()).per_node) {
    throw PolicyError(fmt::format("--scale: {} has one {} on each node. Use --add-nodes or --lose.",
                                  scaling.name, cluster.noun));
  }
  std::erase_if(replicas, [&](WorkloadId id) { return dropped.contains(id); });
  std::ranges::stable_sort(replicas, {}, [&](WorkloadId id) { return !cluster.workloads[id].node; });
  if (scaling.count <= std::ssize(replicas)) {
    dropped.insert(replicas.begin() + scaling.count, replicas.end());
    return;
  }
  if (replicas.empty()) throw PolicyError(fmt::format("--scale: {} is given twice. Drop one.", scaling.name));
  const ReplicaModel model = model_among(cluster, replicas, scaling.name);
  Workload copy = fresh_replica(cluster, model.id);
  const std::string owner = cluster.profiles[copy.profile].owner;
  if (model.is_one_of_several) {
    cluster.notes.push_back(fmt::format("The replicas of {} differ in size. The new ones are like {}.", owner,
                                        cluster.title(model.id)));
  }
  for (std::int64_t number = std::ssize(replicas) + 1; number <= scaling.count; ++number) {
    copy.name = fmt::format("{}+{}", owner, number);
    cluster.workloads.add(copy);
  }
}

/// Says why a workload is gone for good with its node. The text is empty if something starts it again.
std::string why_lost(const Cluster& cluster, const Profile& profile, const Node& node,
                     const Table<FilterId, bool>& lost_data) {
  if (!cluster.work_moves) return "it was running on " + node.name;
  if (!profile.not_restarted.empty()) return profile.not_restarted;
  if (profile.failover) return profile.failover->unmanaged;
  if (std::ranges::any_of(profile.filters, [&](FilterId id) { return lost_data[id]; }))
    return "its volume is on " + node.name;
  return profile.dormant ? "it is stopped, so nothing takes it off " + node.name : "";
}

/// Says why the platform's own failover cannot start a workload on any node that is left, if it cannot.
std::string why_no_failover(const Cluster& cluster, const Failover& failover, const NodeSet& gone) {
  std::int64_t votes = 0;
  std::vector<NodeId> left;
  for (const NodeId id : gone.ids()) {
    if (!gone[id]) left.push_back(id);
    if (gone[id] && cluster.nodes[id].power == Power::kOn) votes += cluster.nodes[id].votes;
  }
  if (cluster.failover_votes && votes > *cluster.failover_votes) return "the cluster loses quorum";
  for (const FilterId id : failover.filters) {
    const Filter& filter = cluster.filters[id];
    std::erase_if(left, [&](NodeId node) { return !filter.allowed[node]; });
    if (left.empty()) return "no node is left that suits its " + filter.words;
  }
  return "";
}

/// A start from cold is bound by less than a migration.
void restart_by_failover(Profile& profile) {
  if (!profile.failover) return;
  profile.filters = profile.failover->filters;
  profile.protections.clear();
}

void lose_work(const NodeSet& gone, Cluster& cluster, std::set<WorkloadId>& dropped) {
  Table<FilterId, bool> lost_data;
  for (const Filter& filter : cluster.filters) {
    lost_data.add(filter.holds_data && std::ranges::none_of(gone.ids(), [&](NodeId id) {
                    return filter.allowed[id] && !gone[id];
                  }));
  }
  std::vector<WorkloadId> failing_over;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const std::optional<NodeId> node = cluster.workloads[id].node;
    if (!node || !gone[*node] || dropped.contains(id)) continue;
    const Profile& profile = cluster.profile_of(id);
    std::string reason = profile.per_node ? "" : why_lost(cluster, profile, cluster.nodes[*node], lost_data);
    if (reason.empty() && profile.failover) reason = why_no_failover(cluster, *profile.failover, gone);
    if (reason.empty() && profile.failover) failing_over.push_back(id);
    if (profile.per_node || !reason.empty()) dropped.insert(id);
    if (!reason.empty())
      cluster.lost.push_back({cluster.workloads[id].name, profile.owner, std::move(reason)});
  }
  amend(cluster, failing_over, restart_by_failover);
}

/// A per-node workload that a manifest has added goes with the node that it waits for.
void lose_intended_work(const Cluster& cluster, const NodeSet& gone, std::set<WorkloadId>& dropped) {
  for (const WorkloadId id : cluster.workloads.ids()) {
    if (const std::optional<NodeId> node = intended_node_of(cluster, id); node && gone[*node])
      dropped.insert(id);
  }
}

/// The manifest of an upgrade names owners that exist, whose work then counts twice.
void note_owners_added_again(Cluster& cluster) {
  std::map<std::string, std::set<bool>> is_added;
  for (const Workload& workload : cluster.workloads) {
    const std::string& owner = cluster.profiles[workload.profile].owner;
    if (!owner.empty()) is_added[owner].insert(workload.name.starts_with(owner + "+"));
  }
  std::vector<std::string> twice;
  for (const auto& [owner, kinds] : is_added) {
    if (kinds.size() > 1) twice.push_back(owner);
  }
  if (twice.empty()) return;
  cluster.notes.push_back(
      fmt::format("--add-work adds to the {}s that the cluster already has of {}, and replaces none.",
                  cluster.noun, some_of(twice)));
}

}  // namespace

std::vector<std::string> Scenario::flags() const {
  std::vector<std::string> all;
  for (const std::string& what : lose) all.push_back("--lose " + what);
  for (const auto& [like, count] : add_nodes) all.push_back(fmt::format("--add-nodes {}:{}", count, like));
  for (const auto& [owner, count] : scale) all.push_back(fmt::format("--scale {}={}", owner, count));
  for (const std::string& file : add_work) all.push_back("--add-work " + file);
  return all;
}

NodeSet lost_nodes(const Cluster& cluster, const Scenario& scenario) {
  NodeSet gone(cluster.nodes.size());
  for (const std::string& what : scenario.lose) {
    for (const NodeId id : nodes_named_by(cluster, what)) gone[id] = true;
  }
  return gone;
}

void assume(const Scenario& scenario, const Prices& prices, Cluster& cluster) {
  cluster.assumes = scenario.flags();
  if (cluster.assumes.empty()) return;
  NodeSet gone = lost_nodes(cluster, scenario);
  std::set<WorkloadId> dropped;
  if (!scenario.add_work.empty()) {
    note_owners_added_again(cluster);
    lose_intended_work(cluster, gone, dropped);
  }
  const Catalog none;
  add_nodes(scenario.add_nodes, prices.catalog ? *prices.catalog : none, cluster);
  while (gone.size() < cluster.nodes.size()) gone.add(false);
  for (const Scenario::Counted& scaling : scenario.scale) scale(scaling, cluster, dropped);
  lose_work(gone, cluster, dropped);

  std::vector<NodeId> nodes;
  for (const NodeId id : gone.ids()) {
    const Node& node = cluster.nodes[id];
    if (!gone[id]) nodes.push_back(id);
    if (!gone[id] || node.power != Power::kOn) continue;
    if (cluster.spare_votes) *cluster.spare_votes -= node.votes;
    if (cluster.failover_votes) *cluster.failover_votes -= node.votes;
  }
  if (nodes.empty()) throw PolicyError("--lose: no node would be left. Lose fewer, or use --add-nodes too.");
  keep_nodes(cluster, std::move(nodes));
  std::vector<WorkloadId> workloads;
  for (const WorkloadId id : cluster.workloads.ids()) {
    if (!dropped.contains(id)) workloads.push_back(id);
  }
  keep_workloads(cluster, std::move(workloads));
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
