#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/insight.h"
#include "model/plan.h"
#include "model/questions/prices.h"

/// The answers of `fit` and `size`. Their ids refer to the cluster that was asked about.
namespace evenkeel {

/// How many more replicas of a workload a cluster takes.
struct Headroom {
  /// No count is higher. A replica that asks for nothing would otherwise fit without end.
  static constexpr std::int64_t kMost = 2'000'000;

  /// What is counted, as a noun phrase: "shop/web".
  std::string subject;
  std::int64_t now = 0;
  /// This includes `now`.
  std::int64_t after_moves = 0;
  std::vector<Action> actions;
  /// What keeps one more off each node once they are all placed, the most common first.
  std::vector<Refusal> limited_by;
  /// So many workloads that wait already were given their room first.
  std::int64_t served_first = 0;
};

/// What narrows the choice of a fleet.
struct FleetWishes {
  /// If any are given, a type's name must match one. `*` stands for any text.
  std::vector<std::string> types;
  std::optional<std::int64_t> max_types;
  bool any_architecture = false;
  /// If set, the fleet has room for the work of so many nodes, or of all nodes with one value of a label.
  std::int64_t survives_nodes = 0;
  std::string survives_label;
};

struct FleetNode {
  Node node;
  std::string type;
  /// The node of today's cluster that it resembles, or that it is.
  NodeId model{};
  /// These leave out per-node workloads.
  std::vector<WorkloadId> workloads;
  /// The node's load in CPU and in memory, with its per-node workloads.
  std::array<Share, 2> load{};
};

struct FleetAnswer {
  /// This is false where the nodes are chosen from today's.
  bool from_catalog = false;
  /// The prices are unset if some node has none. The fleet then has the fewest nodes.
  std::optional<Money> price;
  std::optional<Money> lowest_price;
  std::optional<std::int64_t> fewest_nodes;
  std::vector<FleetNode> nodes;
  std::vector<Fate> unplaced;
  /// These rules hold only on arrival, are broken today, and stay as they are.
  std::vector<RuleId> left_broken;
  /// The sentences say what was asked for and could not be had.
  std::vector<std::string> notes;
};

}  // namespace evenkeel
