#include "platforms/kubernetes/lower/lower.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/os/machine.h"
#include "model/node_sets.h"
#include "model/readings.h"
#include "platforms/kubernetes/kubevirt.h"
#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

ProfileId add_profile(Lowering& lowering, const PodShape& shape) {
  Profile profile{.protections = shape.protections,
                  .labels = shape.labels,
                  .priority = shape.priority,
                  .per_node = shape.per_node};
  if (shape.owner.key.empty()) profile.not_restarted = kOwnerless;
  if (shape.terminating) profile.not_restarted = "it is being deleted";
  if (shape.owner.kind == kNewDaemonSet && shape.node_affinity)
    profile.intended_node.emplace(std::string(shape.node_affinity->front().name.front().values.front()));
  profile.requests.reserve(shape.requests.size());
  for (const auto& [name, amount] : shape.requests)
    profile.requests.push_back({lowering.resource(name), amount});
  lowering.shapes.add(&shape);
  return lowering.cluster.profiles.add(std::move(profile));
}

/// A workload in less than half the memory, for as long as the pods' records take theirs.
struct LoweredPod {
  std::string name;
  ProfileId profile{};
  std::optional<NodeId> node;
};

/// If `spent` is given, it must be the lowering's own records, and its pods are freed.
void lower_pods(Lowering& lowering, Records* spent) {
  const Records& records = lowering.records;
  Cluster& cluster = lowering.cluster;
  std::unordered_map<std::string_view, NodeId> nodes;
  for (const NodeId id : cluster.nodes.ids()) nodes.emplace(cluster.nodes[id].name, id);
  std::unordered_map<const PodShape*, ProfileId> profiles(records.shapes.size());
  const auto derived = shapes_of_machines(lowering);
  std::int64_t elsewhere = 0;

  std::vector<LoweredPod> lowered;
  lowered.reserve(records.pods.size());
  cluster.profiles.reserve(records.shapes.size());
  const auto add = [&](std::string name, const PodRecord& pod) {
    Headcount& headcount = lowering.headcounts[pod.shape];
    headcount = {headcount.pods + 1, headcount.all_placed && !pod.node.empty()};
    const auto other = derived.find(name);
    const PodShape* shape = other == derived.end() ? pod.shape : other->second;
    if (shape == nullptr) return;
    LoweredPod workload{.name = std::move(name)};
    if (const auto node = nodes.find(pod.node); node != nodes.end()) {
      workload.node = node->second;
    } else if (!pod.node.empty() && !pod.is_nominated) {
      ++elsewhere;
      return;
    }
    const auto [at, fresh] = profiles.try_emplace(shape);
    if (fresh) at->second = add_profile(lowering, *shape);
    workload.profile = at->second;
    lowered.push_back(std::move(workload));
  };
  while (spent != nullptr && !spent->pods.empty()) {
    const auto entry = spent->pods.extract(spent->pods.begin());
    add(std::move(entry.key()), entry.mapped());
  }
  for (const auto& [name, pod] : records.pods) add(name, pod);
  if (spent != nullptr) {
    spent->pod_memory.release();
    io::release_free_memory();
  }
  cluster.workloads.reserve(lowered.size());
  for (LoweredPod& pod : lowered)
    cluster.workloads.add({.name = std::move(pod.name), .profile = pod.profile, .node = pod.node});
  if (elsewhere > 0) {
    cluster.gaps.push_back(fmt::format("the nodes of {}, which are left out", count_of(elsewhere, "pod")));
  }
}

void lower_usage(Lowering& lowering) {
  const Records& records = lowering.records;
  Cluster& cluster = lowering.cluster;
  if (records.node_usage.empty() && records.pod_usage.empty()) return;
  attach({records.node_usage, records.pod_usage}, cluster);
  if (!records.node_usage.empty()) return;
  cluster.gaps.emplace_back("node metrics (a node counts as the sum of its pods)");
  for (Node& node : cluster.nodes) node.own_use = Reading{};
}

/// Returns whether all pods outside kube-system share one namespace. That suggests a partial dump: unless
/// told otherwise kubectl saves one namespace, and `cluster-info dump` adds kube-system.
bool is_of_one_namespace(const Records& records) {
  std::string_view found;
  for (const auto& pod : records.pods) {
    const std::string_view space = std::string_view(pod.first).substr(0, pod.first.find('/'));
    if (space == "kube-system") continue;
    if (!found.empty() && space != found) return false;
    found = space;
  }
  return !records.pods.empty();
}

void note_missing_kinds(Lowering& lowering) {
  const Records& records = lowering.records;
  auto& gaps = lowering.cluster.gaps;
  const auto lacks = [&](std::string_view kind) { return !records.kinds.contains(kind); };
  if (lacks("Node")) gaps.emplace_back("nodes");
  if (lacks("Pod")) gaps.emplace_back("pods");
  if (lacks("Namespace") && is_of_one_namespace(lowering.records))
    gaps.emplace_back("any pods of other namespaces (save it with --all-namespaces)");
  if (lacks("PodDisruptionBudget")) gaps.emplace_back("disruption budgets");
  if (lowering.surge && lacks("Deployment"))
    gaps.emplace_back("Deployments (one that is Recreate cannot surge)");
  if (std::ranges::all_of(records.shapes, [](const PodShape& shape) { return shape.claims.empty(); })) return;
  if (lacks("PersistentVolume")) {
    gaps.emplace_back("volumes (pods with claims stay put)");
  } else if (lacks("CSINode")) {
    gaps.emplace_back("volume drivers and their limits");
  }
}

Cluster lower_all(const Records& records, Records* spent, bool surge,
                  const std::optional<Descheduling>& plugins, std::int64_t now) {
  Lowering lowering{.records = records,
                    .surge = surge,
                    .cluster = {.identity = records.identity, .platform = "Kubernetes", .noun = "pod"}};
  note_missing_kinds(lowering);
  lower_nodes(lowering);
  lower_controllers(lowering);
  lower_pods(lowering, spent);
  lower_usage(lowering);
  lower_data_holders(lowering);
  lower_node_rules(lowering);
  lower_systems(lowering);
  const PodIndex pods(lowering);
  lower_pod_rules(lowering, pods);
  lower_volumes(lowering);
  lower_admission(lowering);
  lower_disruption(lowering, pods);
  lower_machines(lowering, pods);
  find_usable_nodes(lowering.cluster);
  if (plugins) lower_plugins(lowering, *plugins, now);
  return std::move(lowering.cluster);
}

}  // namespace

bool is_machine(const Cluster& cluster, WorkloadId workload) {
  const std::string* part = find_label(cluster.profile_of(workload).labels, kubevirt::kGroup);
  return part != nullptr && *part == "virt-launcher";
}

void add_new_workload(const NewWorkload& new_workload, Records& records) {
  PodShape shape{.name_space = "default",
                 .requests = {{"cpu", new_workload.millicores}, {"memory", new_workload.memory}, {"pods", 1}},
                 .pending = true};
  std::map<std::string, std::string> labels;
  for (const std::string& tag : new_workload.tags) {
    const std::size_t equals = std::min(tag.find('='), tag.size());
    const std::string key = tag.substr(0, equals);
    (key == "namespace" ? shape.name_space : labels[key]) = tag.substr(std::min(equals + 1, tag.size()));
  }
  shape.labels.assign(labels.begin(), labels.end());
  records.pods[std::string(NewWorkload::kName)] = {&*records.shapes.insert(std::move(shape)).first, ""};
}

Cluster lower(const Records& records, bool surge, const std::optional<Descheduling>& plugins,
              std::int64_t now) {
  return lower_all(records, nullptr, surge, plugins, now);
}

Cluster lower_once(Records& records, bool surge, const std::optional<Descheduling>& plugins,
                   std::int64_t now) {
  // The plugins go on reading the pods' records.
  return lower_all(records, plugins ? nullptr : &records, surge, plugins, now);
}

}  // namespace evenkeel::kubernetes
