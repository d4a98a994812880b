#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

/// Chooses the nodes of one job from those that could each take a part of it. This is a small covering
/// problem, in plain numbers.
namespace evenkeel {

struct Offer {
  /// Nodes of a lower cost are preferred, and among equals the earlier ones.
  std::size_t cost = 0;
  /// If set, taking the node uses up one of the places that this group has left.
  std::optional<std::size_t> group;
  /// How much it gives towards each of Want::units.
  std::vector<std::int64_t> units;
};

struct Want {
  std::vector<std::int64_t> units;
  std::int64_t least_nodes = 1;
  std::int64_t most_nodes = 1;
};

/// Returns the positions of offers that together meet the want, in order. None of them can be dropped, or
/// traded for a cheaper one. Returns nothing if there is no such set, or if a bounded search finds none.
[[nodiscard]] std::optional<std::vector<std::size_t>> choose_nodes(std::span<const Offer> offers,
                                                                   const Want& want,
                                                                   std::span<const std::int64_t> places);

}  // namespace evenkeel
