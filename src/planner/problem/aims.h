#pragma once

#include "planner/problem/problem_mapping.h"
#include "search/band.h"

/// Turns the policy's limits and goals into the targets that the planner's steps give the search.
namespace evenkeel::planner {

/// How full an arrival may make a node: up to `--max-load`, or up to its capacity.
enum class Ceiling : std::uint8_t { kMaxLoad, kCapacity };

/// Returns the highest load to which an arrival may bring a bin.
[[nodiscard]] Amount ceiling_of(const ProblemMapping& mapping, std::size_t axis, Bin bin, Ceiling ceiling);

/// Returns the largest share of a bin that an item takes in any dimension.
[[nodiscard]] Share bulk_of(const ProblemMapping& mapping, Item item, Bin bin);

/// Returns targets under which no move may pass a ceiling, and load costs nothing.
[[nodiscard]] search::Targets capped(const ProblemMapping& mapping, Ceiling ceiling);
/// Returns targets under which a bin may pass its ceiling at a cost. A bin that is already over it, or whose
/// ceiling is zero, stays capped.
[[nodiscard]] search::Targets overfillable(const ProblemMapping& mapping, const search::Placement& placement,
                                           Ceiling ceiling);
/// Returns the targets of capped(), with the balanced axes weighted so that a band can be pinned on them.
[[nodiscard]] search::Targets banded(const ProblemMapping& mapping, const search::Placement& placement,
                                     Ceiling ceiling);

/// Weights an axis so that a distance from its targets costs in proportion to each bin's capacity.
void penalise_axis(const ProblemMapping& mapping, const search::Placement& placement, std::size_t axis,
                   search::Targets& targets);

[[nodiscard]] search::Band band_of(const ProblemMapping& mapping, BinRange bins, Share width);

/// Sets targets that put the fewest and least disruptive moves first, and among those the ones that even out
/// the load most.
void aim_at_few_moves(const ProblemMapping& mapping, search::Placement& placement, Ceiling ceiling);

}  // namespace evenkeel::planner
