#pragma once

#include <vector>

#include "search/search.h"

namespace evenkeel::search {

struct RequirementGoal {
  BinRange bins;
  /// The items that ought to move, in the order to try them.
  std::vector<Item> items;
  /// Duties that weigh less than this are left for later.
  std::int64_t weight = 1;
  std::int64_t max_moves = kUnlimited;
  /// For the chains and reshuffles. Plain moves are always tried.
  Work work = 0;
};

/// Both say whether `max_moves` stopped a duty from being met.

/// Meets duties by plain moves and ejection chains, never passing a cap.
bool meet_requirements(Search& search, const RequirementGoal& goal);

/// Meets duties that need a deeper reshuffle: overfills a bin, then repairs. The targets must price
/// load above the limits instead of capping it, and the placement must start on target.
bool squeeze_in(Search& search, const RequirementGoal& goal);

}  // namespace evenkeel::search
