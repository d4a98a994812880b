#pragma once

#include <span>
#include <vector>

#include "search/search.h"

/// The unbounded knapsack problem in several dimensions: the most valuable way to fill one bin.
namespace evenkeel::search {

/// Something of which a knapsack may take any number. It must demand something, and fit the room alone.
struct Piece {
  std::size_t id = 0;
  double value = 0;
  std::span<const Amount> demand;
};

/// Lists what a bin holds, as ids and how many of each.
using Filling = std::vector<std::pair<std::size_t, double>>;

struct KnapsackResult {
  /// This is the best filling that was found.
  Filling best;
  /// This is the best filling if pieces could be cut.
  Filling fractional;
  /// No filling is worth more.
  double bound = 0;
  /// The search ended before its limit, so `bound` is within a thousandth of the best filling.
  bool complete = false;
  Work work = 0;
};

/// Returns how often `demand` fits into `room`, or kUnlimited if it demands nothing.
[[nodiscard]] std::int64_t copies_within(std::span<const Amount> demand, std::span<const Amount> room);

/// Looks for the best filling of `room`, by branch and bound. It does not tell apart the fillings that are
/// worth less than `least`, so its bound may be that value.
[[nodiscard]] KnapsackResult fill_knapsack(std::vector<Piece> pieces, std::span<const Amount> room,
                                           Work limit, double least = 0);

}  // namespace evenkeel::search
