#pragma once

#include "planner/problem/problem_mapping.h"
#include "search/band.h"

/// The targets that the planner's steps give the search.
namespace evenkeel::planner {

enum class Ceiling : std::uint8_t { kMaxLoad, kCapacity };

/// The most that an arrival may bring a bin to.
[[nodiscard]] Amount ceiling_of(const ProblemMapping& mapping, std::size_t axis, Bin bin, Ceiling ceiling);

/// The largest share of a bin that an item takes in any dimension.
[[nodiscard]] Share bulk_of(const ProblemMapping& mapping, Item item, Bin bin);

/// Ceilings hold at every step, and load costs nothing.
[[nodiscard]] search::Targets capped(const ProblemMapping& mapping, Ceiling ceiling);
/// Ceilings may be passed at a cost, except by bins that are over them already.
[[nodiscard]] search::Targets overfillable(const ProblemMapping& mapping, const search::Placement& placement,
                                           Ceiling ceiling);
/// Like capped(), with the balanced axes ready for a band.
[[nodiscard]] search::Targets banded(const ProblemMapping& mapping, const search::Placement& placement,
                                     Ceiling ceiling);

/// Makes load on an axis cost its share of each bin's capacity.
void penalise_axis(const ProblemMapping& mapping, const search::Placement& placement, std::size_t axis,
                   search::Targets& targets);

[[nodiscard]] search::Band band_of(const ProblemMapping& mapping, BinRange bins, Share width);

/// The fewest and cheapest moves come first, and among those the ones to the emptiest nodes.
void aim_at_few_moves(const ProblemMapping& mapping, search::Placement& placement, Ceiling ceiling);

}  // namespace evenkeel::planner
