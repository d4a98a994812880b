#pragma once

#include <vector>

#include "search/search.h"

/// The search that moves items which have to move, such as those in a bin that is to be drained. Terms report
/// these requirements, and Cost::unmet sums their weights.
namespace evenkeel::search {

struct RequirementGoal {
  BinRange bins;
  /// Lists the items that ought to move, in the order to try them.
  std::vector<Item> items;
  /// Requirements that weigh less than this are left for later.
  std::int64_t weight = 1;
  std::int64_t max_moves = kUnlimited;
  /// Limits the effort of chains and reshuffles. Plain moves are always tried.
  Work work = 0;
};

/// Returns whether some other bin of `bins` would take the item if all that is movable left it. The targets
/// must be those of squeeze_in().
[[nodiscard]] bool could_ever_fit(const Placement& placement, Item item, BinRange bins);

/// Meets requirements by plain moves and ejection chains, never passing a cap. Returns whether `max_moves`
/// kept one from being met.
bool meet_requirements(Search& search, const RequirementGoal& goal);

/// Meets requirements that need a deeper reshuffle: overfills a bin, then repairs. The targets must penalise
/// load above the limits instead of capping it, and the placement must start on target. Returns whether
/// `max_moves` kept a requirement from being met.
bool squeeze_in(Search& search, const RequirementGoal& goal);

}  // namespace evenkeel::search
