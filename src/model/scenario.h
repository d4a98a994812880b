#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/questions/prices.h"

/// A scenario edits a cluster before it is planned, to answer a question such as "what if this zone
/// failed?". A plan for an edited cluster can be shown, but never executed.
namespace evenkeel {

struct Scenario {
  struct Counted {
    std::string name;
    std::int64_t count = 0;
  };

  /// Each is a node, or `LABEL=VALUE`. None of them names a node that the scenario adds.
  std::vector<std::string> lose;
  /// So many nodes like the one, or of the type, of each name. They are called `NAME+1` and so on.
  std::vector<Counted> add_nodes;
  /// Each owner has so many replicas. New ones wait, and the waiting ones are the first to go.
  std::vector<Counted> scale;
  /// The platform reads these manifests while it observes, so assume() only notes them.
  std::vector<std::string> add_work;

  /// The scenario as it is typed. The list is empty for the cluster as it is.
  [[nodiscard]] std::vector<std::string> flags() const;
};

/// Edits the cluster, and sets Cluster::assumes and Cluster::lost. No old id holds afterwards. Throws
/// PolicyError for an unknown name.
void assume(const Scenario& scenario, const Prices& prices, Cluster& cluster);

/// The nodes that the scenario loses. Throws PolicyError for an unknown name.
[[nodiscard]] NodeSet lost_nodes(const Cluster& cluster, const Scenario& scenario);

/// Appends a copy of `model` with the room that its per-node workloads leave. The copy passes the same
/// filters, except for pins. Existing ids stay valid, and its name starts with a tilde in order to sort last.
NodeId append_copy(Cluster& cluster, NodeId model);

/// Appends a node that passes no filter and lies in no domain. Existing ids stay valid, so the caller must
/// give it a name that sorts last.
NodeId append_isolated(Cluster& cluster, Node node);

}  // namespace evenkeel
