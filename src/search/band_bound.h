#pragma once

#include <vector>

#include "search/band.h"

namespace evenkeel::search {

/// How many moves a band needs at least, wherever it lies.
struct BandBound {
  /// kUnlimited if no placement can reach the band.
  std::int64_t moves = 0;
  /// For each axis, lower edges worth trying, the most promising first.
  std::vector<std::vector<Share>> edges;
};

/// Counts from the origins. Items that the placement has brought in from other bins count as moves
/// that must be made, and no others may come in.
[[nodiscard]] BandBound bound_band(const Placement& placement, const Band& band);

}  // namespace evenkeel::search
