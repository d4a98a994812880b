#pragma once

#include <vector>

#include "search/search.h"

namespace evenkeel::search {

struct PackGoal {
  /// The bins that may take items.
  BinRange open;
  /// The bins that are worth emptying. It includes `open`.
  BinRange all;
  /// By bin: it stays in use whatever leaves it.
  std::vector<bool> pinned;
  std::int64_t max_moves = kUnlimited;
  Work work = 0;
};

struct PackResult {
  /// No packing keeps fewer bins in use.
  std::int64_t fewest_bins = 0;
  /// No plan that empties as many bins has fewer moves.
  std::int64_t fewest_moves = 0;
  bool at_bound = false;
  bool over_budget = false;
};

/// Empties as many bins as it can, then shortens the plan. Emptied bins are left shut. The targets
/// must price load above the limits instead of capping it, and the placement must start on target.
PackResult pack(Search& search, const PackGoal& goal);

/// The most that a bin may hold under such targets.
[[nodiscard]] Amount limit_of(const Placement& placement, std::size_t dimension, Bin bin);
[[nodiscard]] std::int64_t bound_bins(const Placement& placement, const PackGoal& goal);
/// The fewest moves that leave `empty` bins empty.
[[nodiscard]] std::int64_t bound_moves(const Placement& placement, const PackGoal& goal, std::size_t empty);

/// Swaps the whole contents of bins wherever that lets more items stay at their origin. Only with
/// `may_shrink` does it give up a bin for a smaller one.
void relabel(Search& search, const PackGoal& goal, bool may_shrink);

}  // namespace evenkeel::search
