#include "platform/capabilities.h"

#include "model/load_metric.h"

namespace evenkeel::platform {

std::string objection_to_stopping(const Cluster& cluster, const std::string& node) {
  const auto id = cluster.find_node(node);
  if (!id) return "it has gone";
  const auto& closure = cluster.nodes[*id].closure;
  if (!closure || !closure->ours) return "it is no longer closed by evenkeel";
  return nodes_in_use(cluster, positions_of(cluster))[*id] ? "work has landed on it" : "";
}

}  // namespace evenkeel::platform
