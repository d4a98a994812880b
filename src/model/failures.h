#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/planning_context.h"

/// The failures that `--survive` provides for. Each is the loss of a set of nodes: one node, several at once,
/// or a zone.
namespace evenkeel {

/// The nodes that are lost together, in order of their ids. They are in one pool.
using Failure = std::vector<NodeId>;

/// Every failure of nodes that are up, pool by pool. Without `--survive` these are the single nodes. Throws
/// PolicyError if no node has the label, or if there are too many ways to choose the nodes.
[[nodiscard]] std::vector<Failure> failures_of(const PlanningContext& context);

/// Whether a plan keeps room for the workload against the failure of its node.
[[nodiscard]] inline bool needs_failover_room(const Profile& profile) {
  return profile.occupies() && (!profile.failover || profile.failover->needs_room);
}

/// Stores a value of `--survive`: none, node, a count or a label. Returns false if it is none of those.
[[nodiscard]] bool parse_survive(std::string_view text, Policy& policy);
/// The value of `--survive` that gives this policy.
[[nodiscard]] std::string survive_text(const Policy& policy);
/// One failure in words: "any one node", "any 2 nodes" or "any one zone".
[[nodiscard]] std::string failure_in_words(const Policy& policy);

}  // namespace evenkeel
