#pragma once

#include "search/search.h"

namespace evenkeel::search {

struct ImprovementGoal {
  BinRange bins;
  std::int64_t max_moves = kUnlimited;
  Work work = 0;
};

/// Lowers the cost with every neighbourhood there is, giving most effort to those that lately gained
/// most. It never ends worse than it began.
void improve(Search& search, const ImprovementGoal& goal);

}  // namespace evenkeel::search
