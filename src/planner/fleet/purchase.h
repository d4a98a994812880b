#pragma once

#include <vector>

#include "planner/fleet/relaxation.h"
#include "search/random.h"

/// Chooses whole nodes for the items of a market. It dives through the pattern programme, buying the patterns
/// that it uses most and solving again for the rest. It then gives a few nodes back at a time and buys
/// afresh.
namespace evenkeel::planner {

struct BoughtNode {
  const Offer* offer = nullptr;
  FleetItems items;
  std::vector<Amount> load;

  /// Whether the item's rules by host let it join those that are here.
  [[nodiscard]] bool welcomes(const FleetItem& item) const;
  void add(const FleetItem& item);
};

struct Purchase {
  std::vector<BoughtNode> nodes;
  /// The supplies ran out before these had a node.
  FleetItems left_over;

  [[nodiscard]] Money price() const;
  [[nodiscard]] bool is_better_than(const Purchase& other) const;
};

struct PurchaseEffort {
  /// For improving on the first purchase.
  search::Work work = 0;
  /// The search ends once the price is this low.
  Money good_enough = 0;
  std::uint64_t seed = 1;
  /// The work is added here as it is done.
  search::Signals* signals = nullptr;
};

/// The supplies must be in order of price, here and below. Returns null if none that is left holds the items.
[[nodiscard]] const Offer* cheapest_offer(const std::vector<Supply>& supplies, const FleetItems& items,
                                          std::span<const Amount> load);

[[nodiscard]] Purchase buy(const FleetItems& items, std::vector<Supply> supplies,
                           const PurchaseEffort& effort, const Stopped& stop);

}  // namespace evenkeel::planner
