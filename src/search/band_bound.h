#pragma once

#include <vector>

#include "search/band.h"

/// A lower bound on the moves that balancing needs. It tells the search when a plan cannot get shorter, and
/// where to pin the band first.
namespace evenkeel::search {

/// The fewest moves that a band needs, wherever it is pinned.
struct BandBound {
  /// This is kUnlimited if no placement can reach the band.
  std::int64_t moves = 0;
  /// Lists the lower edges worth trying for each axis, the most promising first.
  std::vector<std::vector<Share>> edges;
  /// Holds the lower edge of each axis at which the bound is least, with all axes taken together.
  std::vector<Share> best_edges;
};

/// Bounds the moves counted from the items' origins. Items that the placement has already brought in from
/// outside the band count as moves that must be made. The bound assumes that no others come in.
[[nodiscard]] BandBound bound_band(const Placement& placement, const Band& band);

/// Returns a far weaker bound at once: each move can bring only two bins into the band.
[[nodiscard]] std::int64_t rough_bound(const Placement& placement, const Band& band);

}  // namespace evenkeel::search
