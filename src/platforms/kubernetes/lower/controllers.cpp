#include <fmt/core.h>

#include <algorithm>

#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

/// Returns the first trace of cluster-autoscaler in words, or an empty text.
std::string trace_of_cluster_autoscaler(const Records& records) {
  if (records.has_cluster_autoscaler) return "its ConfigMap cluster-autoscaler-status";
  for (const auto& [name, node] : records.nodes) {
    for (const Taint& taint : node.taints) {
      if (taint.key == kAutoscalerRemoval || taint.key == kAutoscalerWarning)
        return fmt::format("its taint {} on {}", taint.key, name);
    }
  }
  if (std::ranges::count(records.shapes, Controller::kClusterAutoscaler, &PodShape::controller) == 0)
    return "";
  const auto pod = std::ranges::find_if(records.pods, [](const auto& entry) {
    return entry.second.shape->controller == Controller::kClusterAutoscaler;
  });
  return pod == records.pods.end() ? "" : "its pod " + pod->first;
}

}  // namespace

void lower_controllers(Lowering& lowering) {
  Cluster& cluster = lowering.cluster;
  // cluster-autoscaler labels nothing, so any trace of it counts for all nodes.
  if (const std::string trace = trace_of_cluster_autoscaler(lowering.records); !trace.empty()) {
    for (Node& node : cluster.nodes) node.manager = "cluster-autoscaler";
    cluster.notes.push_back(fmt::format("cluster-autoscaler was recognised by {}.", trace));
  }
  for (const std::string_view label : {"karpenter.sh/nodepool", "karpenter.sh/provisioner-name"}) {
    bool seen = false;
    for (Node& node : cluster.nodes) {
      if (find_label(node.labels, label) == nullptr) continue;
      node.manager = "Karpenter";
      seen = true;
    }
    if (seen)
      cluster.notes.push_back(fmt::format("Karpenter's nodes were recognised by their label {}.", label));
  }
}

}  // namespace evenkeel::kubernetes
