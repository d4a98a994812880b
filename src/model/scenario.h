#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "model/cluster.h"

/// A scenario edits a cluster before it is planned, to answer a question such as "what if this node
/// failed?". A plan for an edited cluster can be shown, but never executed.
namespace evenkeel {

/// Adds open, empty nodes that resemble the node `like`. They are called `LIKE+1`, `LIKE+2` and so on.
struct AddNodes {
  std::string like;
  std::int64_t count = 1;

  bool operator==(const AddNodes&) const = default;
};

/// Takes a node out of service in good order: it is drained, so a plan moves its work away.
struct RemoveNode {
  std::string node;

  bool operator==(const RemoveNode&) const = default;
};

/// Makes a node unreachable. The work that kept it in use then waits for another node.
struct FailNode {
  std::string node;

  bool operator==(const FailNode&) const = default;
};

/// Changes the number of workloads that share the profile of `like`. A positive `by` adds waiting copies,
/// called `LIKE+1` and so on. A negative one removes workloads, the waiting ones first and then the last
/// by name.
struct ScaleWorkload {
  std::string like;
  std::int64_t by = 1;

  bool operator==(const ScaleWorkload&) const = default;
};

using Edit = std::variant<AddNodes, RemoveNode, FailNode, ScaleWorkload>;
/// An empty scenario stands for the cluster as it is.
using Scenario = std::vector<Edit>;

/// Applies the edits in order, so a later one may name what an earlier one added. The result is sorted by
/// name, with its filters, topologies and descheduling tasks in step, so the old ids do not hold for it.
/// Throws PolicyError for an unknown name or a count that is out of range.
[[nodiscard]] Cluster edited(Cluster cluster, std::span<const Edit> edits);

/// Appends a copy of `model` with the room that its per-node workloads leave. The copy passes the same
/// filters, except for pins. Existing ids stay valid, and its name starts with a tilde in order to sort last.
NodeId append_copy(Cluster& cluster, NodeId model);

/// Appends a node that passes no filter and lies in no domain. Existing ids stay valid, so the caller must
/// give it a name that sorts last.
NodeId append_isolated(Cluster& cluster, Node node);

}  // namespace evenkeel
