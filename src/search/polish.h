#pragma once

#include "search/search.h"

namespace evenkeel::search {

/// Makes each move cheaper where that raises no higher cost: takes it back, sends the item to
/// another of `bins`, or lets a neighbour go in its place.
void polish(Search& search, BinRange bins, Work work);

}  // namespace evenkeel::search
