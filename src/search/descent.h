#pragma once

#include "search/search.h"

/// Greedy descent, for targets that cannot all be met or that need more moves than the budget has.
namespace evenkeel::search {

struct DescentGoal {
  /// Items stay within their own range. All ranges draw on one budget of moves.
  std::vector<BinRange> ranges;
  std::int64_t max_moves = kUnlimited;
  /// A move is made only if it brings a bin this much nearer to a target. kWholeBin stands for the bin's
  /// whole size.
  std::int64_t least_gain = 0;
  Work work = 0;
  /// The descent goes on although the search was stopped, so `work` should be small.
  bool ignores_stop = false;
};

/// Lowers the load cost, most valuable move first. Returns true if the effort ran out, or if `max_moves`
/// stopped a move that was still worth making.
bool descend(Search& search, const DescentGoal& goal);

}  // namespace evenkeel::search
