#pragma once

#include "search/search.h"

/// The last pass over a plan that has reached its goal. It looks for a cheaper way to get what each single
/// move gets.
namespace evenkeel::search {

/// Tries to take back each move, to send its item to another of `bins`, or to let another item of its origin
/// go instead. A change is kept only if it lowers the cost and adds no move.
void polish(Search& search, BinRange bins, Work work);

}  // namespace evenkeel::search
