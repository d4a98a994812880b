#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/owners.h"

/// A plan is plain data: actions in waves, and findings on what they leave unsolved. Its ids refer to the
/// cluster that it was made for.
namespace evenkeel {

/// No plan has a start. Only `place --start` makes one, and the journal holds it.
enum class ActionKind : std::uint8_t { kMove, kClose, kOpen, kPowerOn, kPowerOff, kGrow, kEvict, kStart };

[[nodiscard]] constexpr bool takes_a_workload(ActionKind kind) {
  return kind == ActionKind::kMove || kind == ActionKind::kEvict || kind == ActionKind::kStart;
}

[[nodiscard]] constexpr bool is_about_power(ActionKind kind) {
  return kind >= ActionKind::kPowerOn && kind <= ActionKind::kGrow;
}

struct Action {
  std::int32_t wave = 1;
  ActionKind kind = ActionKind::kMove;
  /// The next two are for moves and evictions.
  WorkloadId workload{};
  NodeId from{};
  /// A move's destination, or the node acted on.
  NodeId node{};
  std::string reason;
  /// The action closes or opens a node for the sake of demand, not of maintenance.
  bool spare = false;
  /// A growth names a pool in place of a node, and says how many nodes to add.
  std::string pool;
  std::int64_t count = 0;
  /// The move may fill its destination beyond `--max-load`. The checker honours that only in a plan that
  /// drains, repairs or makes room for waiting work.
  bool passes_max_load = false;
  /// The move takes work off a drained node, or makes way for work that leaves one.
  bool for_drain = false;

  bool operator==(const Action&) const = default;
};

/// A problem that the plan leaves. The message names the obstacle and the remedy.
struct Finding {
  std::string subject;
  std::string message;
  /// The lists of workloads that the subject and the message name.
  Mentions mentions;

  bool operator==(const Finding&) const = default;
};

/// What becomes of a waiting workload once a plan has run.
struct Fate {
  WorkloadId workload{};
  /// The nodes of all fates hold together under every hard rule. This is unset if the workload goes on
  /// waiting.
  std::optional<NodeId> node;
  std::string reason;

  bool operator==(const Fate&) const = default;
};

struct Plan {
  /// The actions are in wave order, and those of one wave may run at once.
  std::vector<Action> actions;
  std::vector<Finding> findings;
  std::vector<Fate> waiting;
  /// No plan that reaches the same goal has fewer moves. It is unset where no bound is known.
  std::optional<std::int64_t> fewest_moves;
  /// No packing keeps fewer nodes in use.
  std::optional<std::int64_t> fewest_nodes;
  /// A limit ended the plan early, so planning again after it may give more moves.
  bool cut_short = false;
  /// Seconds until a timer alone would give another plan.
  std::optional<std::int64_t> next_change;

  [[nodiscard]] std::int64_t count(ActionKind kind) const;
  [[nodiscard]] std::int64_t moves() const { return count(ActionKind::kMove); }
  [[nodiscard]] std::int32_t waves() const { return actions.empty() ? 0 : actions.back().wave; }
  bool operator==(const Plan&) const = default;
};

/// Returns null unless the action is a move whose cost the platform can tell.
[[nodiscard]] const MoveCost* move_cost_of(const Cluster& cluster, const Action& action);

/// Where each workload is once the moves are done. An evicted one stays, as its replacement may come back.
[[nodiscard]] Positions positions_after(const Cluster& cluster, const Plan& plan);

/// The positions once the plan has run and the waiting work has taken its room.
[[nodiscard]] Positions positions_with_waiting_work(const Cluster& cluster, const Plan& plan);
/// How many nodes the plan leaves empty that its waiting work would then fill.
[[nodiscard]] std::int64_t count_awaited(const Cluster& cluster, const Plan& plan);

}  // namespace evenkeel
