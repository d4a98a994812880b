#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"
#include "model/house_rules.h"

/// The settings of power pools, and which nodes may ever be switched off. How a node is switched is not the
/// core's concern.
namespace evenkeel {

/// Whether a pool empties a node by letting its work end, or by moving it.
enum class Shrink : std::uint8_t { kWait, kMove };
/// Which nodes count as the emptiest.
enum class Order : std::uint8_t { kCount, kLoad, kLabel };

/// A range of load, in millionths of the open nodes' capacity. Outside it, a pool is resized towards
/// `target`.
struct Band {
  std::int64_t low = 0;
  std::int64_t target = 0;
  std::int64_t high = 0;

  bool operator==(const Band&) const = default;
};

/// Nodes that are opened, closed, woken and stopped with demand. Times are in seconds.
struct PowerPool {
  static constexpr std::int64_t kNoLimit = std::numeric_limits<std::int32_t>::max();

  std::string name;
  /// A node belongs to the first pool whose selector, and any one of whose patterns, it meets.
  Selector selector;
  std::vector<std::string> nodes;

  /// These count the nodes that are open or on their way there.
  std::int64_t min = 0;
  std::int64_t max = kNoLimit;
  std::int64_t keep_closed = 0;
  /// What an hour of each node costs, in millionths.
  std::optional<std::int64_t> price;
  std::optional<Band> band;
  std::int64_t spare_nodes = 0;
  std::int64_t spare_slots = 0;
  Reading slot{1000, 0};

  std::int64_t idle_time = 1800;
  std::int64_t min_on = 0;
  std::int64_t min_off = 0;
  std::int64_t max_booting = kNoLimit;

  Shrink shrink = Shrink::kWait;
  Order order = Order::kCount;
  /// Nodes with a lower number under this label are closed first.
  std::string priority_label;
  std::vector<WorkloadSelector> critical;

  bool power_off = false;
  bool survive = false;
  /// Nodes that may be stopped although they hold data.
  std::vector<std::string> also_stop;
  /// The pool can be given new nodes, like the ones that it has.
  bool grows = false;

  /// Whether the node meets the selector and the patterns. An earlier pool may still have it.
  [[nodiscard]] bool holds(const Node& node) const;
  bool operator==(const PowerPool&) const = default;
};

/// The first pool that holds the node, or null if none does.
[[nodiscard]] const PowerPool* pool_of(const std::vector<PowerPool>& pools, const Node& node);

/// Why the node may not be switched off even when empty, or nothing. The text lives as long as the node.
[[nodiscard]] std::string_view obstacle_to_stopping(const PowerPool* pool, const Node& node);

}  // namespace evenkeel
