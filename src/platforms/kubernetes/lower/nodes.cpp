#include <algorithm>

#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

bool has_taint(const NodeRecord& node, std::string_view key) {
  return std::ranges::find(node.taints, key, &Taint::key) != node.taints.end();
}

std::optional<Closure> closure_of(const NodeRecord& node) {
  if (node.deleting) return Closure{"being deleted"};
  if (has_taint(node, "karpenter.sh/disrupted") || has_taint(node, kAutoscalerRemoval) ||
      has_taint(node, kAutoscalerWarning)) {
    return Closure{"marked for removal by an autoscaler"};
  }
  if (!node.cordoned && !has_taint(node, kCordonTaint)) return std::nullopt;
  if (node.closed_for.empty()) return Closure{"cordoned"};
  return our_closure(node.closed_for);
}

/// Such a node stands for a service that bills each pod, so its size is made up and its load means nothing.
bool is_virtual(const NodeRecord& node) {
  const auto has = [&](std::string_view key, std::string_view value) {
    const std::string* own = find_label(node.labels, key);
    return own != nullptr && *own == value;
  };
  return has("type", "virtual-kubelet") || has_taint(node, "virtual-kubelet.io/provider") ||
         has("eks.amazonaws.com/compute-type", "fargate") || has("liqo.io/type", "virtual-node");
}

}  // namespace

bool names_hosts(const Requirement& need) {
  return need.key.ends_with("/hostname") || need.key.ends_with("/node") || need.key.ends_with("/nodename");
}

void lower_data_holders(Lowering& lowering) {
  constexpr std::array<std::string_view, 9> kDaemons{"rook-ceph-osd",     "rook-ceph-mon", "longhorn-manager",
                                                     "linstor-satellite", "io-engine",     "cstor-pool",
                                                     "portworx",          "glusterfs",     "storageos"};
  Cluster& cluster = lowering.cluster;
  Table<ProfileId, bool> stores;
  for (const PodShape* shape : lowering.shapes) {
    stores.add(std::ranges::any_of(
        kDaemons, [&](std::string_view name) { return shape->owner.name.find(name) != std::string::npos; }));
  }
  for (const Workload& pod : cluster.workloads) {
    if (pod.node && stores[pod.profile])
      cluster.nodes[*pod.node].holds_data = "it runs a storage daemon, and also-stop does not name it";
  }
  std::set<std::string> hosts;
  for (const auto& [name, volume] : lowering.records.volumes) {
    for (const NodeTerm& term : volume.node_affinity.value_or(NodeTerms{})) {
      for (const Requirement& need : term.labels) {
        if (names_hosts(need)) hosts.insert(need.values.begin(), need.values.end());
      }
    }
  }
  for (Node& node : cluster.nodes) {
    const std::string* host = find_label(node.labels, "kubernetes.io/hostname");
    if (hosts.contains(node.name) || (host != nullptr && hosts.contains(*host)))
      node.holds_data = "it has a local volume, and also-stop does not name it";
  }
}

void lower_nodes(Lowering& lowering) {
  Cluster& cluster = lowering.cluster;
  cluster.nodes.reserve(lowering.records.nodes.size());
  for (const auto& [name, record] : lowering.records.nodes) {
    Node node{.name = name,
              .labels = record.labels,
              .power = record.ready ? Power::kOn : Power::kUnknown,
              .closure = closure_of(record),
              .permanent = record.permanent};
    if (find_label(record.labels, "node-role.kubernetes.io/control-plane") != nullptr ||
        find_label(record.labels, "node-role.kubernetes.io/master") != nullptr ||
        find_label(record.labels, "node-role.kubernetes.io/etcd") != nullptr) {
      node.vital = "it is part of the control plane";
    }
    if (is_virtual(record)) {
      node.aside = "a virtual node";
      node.undisturbed = "on a virtual node";
      node.permanent = true;
    }
    if (record.undisturbed) node.undisturbed = "on a node annotated karpenter.sh/do-not-disrupt";
    cluster.nodes.add(std::move(node));
    lowering.nodes.add(&record);
  }
  for (const char* name : {"cpu", "memory", "pods"}) lowering.resource(name);
  for (const NodeId id : lowering.nodes.ids()) {
    for (const auto& [name, amount] : lowering.nodes[id]->allocatable) {
      const ResourceId resource = lowering.resource(name);
      cluster.nodes[id].capacity[resource] = amount;
    }
  }
  cluster.topologies.add(host_topology(cluster.nodes.size()));
}

}  // namespace evenkeel::kubernetes
