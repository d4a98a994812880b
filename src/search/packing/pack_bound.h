#pragma once

#include <optional>

#include "search/lp/pattern_lp.h"
#include "search/packing/packing.h"
#include "search/packing/shapes.h"

/// Lower bounds for packing: on the bins that stay in use, and on the moves that empty the others.
namespace evenkeel::search {

/// The pattern programme of one part, solved. The part's dearest bin costs one, and a pinned one nothing.
struct Relaxation {
  Fleet fleet;
  /// These give the programme's kind for each of the part's bins, and its shape for each of the part's.
  std::vector<std::size_t> kind_of;
  std::vector<std::size_t> shape_of;
};

/// Solves the programme, if need be with demands rounded down and room rounded up until the shapes and kinds
/// are few enough. Returns nothing if no rounding does that.
[[nodiscard]] std::optional<Relaxation> relax(Search& search, const Shapes& shapes, const PackGoal& goal,
                                              Work work);

/// Returns a number of bins that no packing of the part beats.
[[nodiscard]] std::int64_t bound_bins(const Placement& placement, const Shapes& shapes, const PackGoal& goal,
                                      const std::optional<Relaxation>& relaxation);
/// Returns a lower bound on the moves that leave `empty` bins empty.
[[nodiscard]] std::int64_t bound_moves(const Placement& placement, const PackGoal& goal, std::size_t empty);

}  // namespace evenkeel::search
