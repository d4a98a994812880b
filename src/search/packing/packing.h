#pragma once

#include <vector>

#include "search/search.h"

/// Bin packing that starts from a placement: it empties as many bins as it can, with as few moves as it can,
/// and gives lower bounds on both.
namespace evenkeel::search {

struct PackGoal {
  /// Only these bins may take items.
  BinRange open;
  /// These bins are worth emptying. The range includes `open`.
  BinRange all;
  /// Marks each bin that stays in use whatever leaves it.
  std::vector<bool> pinned;
  /// Marks each item that a term may refuse a move or require one of.
  std::vector<bool> ruled;
  /// Holds what each bin costs while it is in use. Only pack_by_price() takes any.
  std::vector<std::int64_t> prices;
  std::int64_t max_moves = kUnlimited;
  Work work = 0;
};

struct PackResult {
  /// No packing keeps fewer bins in use.
  std::int64_t fewest_bins = 0;
  /// No plan that empties as many bins has fewer moves.
  std::int64_t fewest_moves = 0;
  /// No more bins can be emptied, since the packing has reached `fewest_bins`.
  bool at_bound = false;
  /// The limit on moves kept a bin from being tried.
  bool over_budget = false;
};

/// Empties as many bins as it can, then shortens the plan. Emptied bins are left shut. The targets must
/// penalise load above the limits instead of capping it, and the placement must start on target.
PackResult pack(Search& search, const PackGoal& goal);

/// Lowers the sum of the prices of the bins in use instead of their count. It may put empty bins into use.
PackResult pack_by_price(Search& search, const PackGoal& goal);

/// Swaps the whole contents of bins wherever that lets more items stay at their origin. Only with
/// `may_shrink` does it give up a bin for a smaller one.
void relabel(Search& search, const PackGoal& goal, bool may_shrink);

}  // namespace evenkeel::search
