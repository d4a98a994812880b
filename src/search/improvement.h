#pragma once

#include "search/search.h"

/// A general improver that mixes swaps, ejection chains and reinsertion. It suits problems in which no
/// placement reaches zero cost.
namespace evenkeel::search {

struct ImprovementGoal {
  BinRange bins;
  std::int64_t max_moves = kUnlimited;
  Work work = 0;
  /// If this is set, it tells how much of `work` is used up, in place of the count. A caller that stops by a
  /// clock thereby gets the whole course of the search on any processor.
  std::function<Work()> used;
};

/// Lowers the cost until `goal.work` is spent, giving most effort to the neighbourhood that lately gained
/// most. The placement never ends worse than it began.
void improve(Search& search, const ImprovementGoal& goal);

}  // namespace evenkeel::search
