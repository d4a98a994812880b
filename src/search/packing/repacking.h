#pragma once

#include "search/packing/pack_bound.h"

/// Packs a part afresh, where emptying one bin after another would be slow and would keep the wrong ones.
namespace evenkeel::search {

struct RepackGoal {
  /// No packing of the part has fewer bins in use.
  std::int64_t fewest_bins = 0;
  /// A packing with more bins in use is not worth its moves.
  std::int64_t most_bins = 0;
  Work work = 0;
};

/// Keeps the bins that the relaxation uses, moves everything into them, and opens more for as long as that
/// does not fit. It changes the placement only for one that meets both goals and passes verify(), and returns
/// whether it did.
bool repack(Search& search, const PackGoal& goal, const Shapes& shapes,
            const std::optional<Relaxation>& relaxation, const RepackGoal& own);

}  // namespace evenkeel::search
