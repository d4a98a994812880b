#pragma once

#include "search/band.h"
#include "search/search.h"

/// Simulated annealing on the count of moves, for bands that need hundreds of moves or more. A trial costs
/// the same however many bins there are, whereas each step of a Repair scans them all.
namespace evenkeel::search {

/// Brings nearly every bin into the band, with few moves, and leaves the band pinned where it has floated to.
/// The band must be pinned to begin with. Rules and caps are kept, but the moves may have no legal order.
void anneal(Search& search, const Band& band, Work work);

}  // namespace evenkeel::search
