#pragma once

#include "search/search.h"

namespace evenkeel::search {

struct DescentGoal {
  /// Items stay within their own range. All ranges draw on one budget of moves.
  std::vector<BinRange> ranges;
  std::int64_t max_moves = kUnlimited;
  /// A move is worth making only if it brings a bin this much nearer to a target, in kWholeBin.
  std::int64_t least_gain = 0;
  Work work = 0;
};

/// Lowers the load cost where it cannot reach zero, most valuable move first. Says whether
/// `max_moves` or the effort ended it while a move was still worth making.
bool descend(Search& search, const DescentGoal& goal);

}  // namespace evenkeel::search
