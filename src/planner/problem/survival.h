#pragma once

#include <vector>

#include "planner/problem/problem_mapping.h"
#include "search/search.h"

namespace evenkeel::planner {

/// Asks what would become of each node's work if that node failed.
class Survival {
 public:
  explicit Survival(const ProblemMapping& mapping);

  struct Losses {
    /// The nodes whose work would not all fit on the rest.
    std::vector<Bin> bins;
    std::int64_t items = 0;
  };

  /// Re-places greedily, largest first, under the hard rules and up to capacity. Shut bins take
  /// nothing. Leaves the placement as it was, and stops once more than `enough` items are lost.
  [[nodiscard]] Losses losses(search::Placement& placement, search::Work& work,
                              std::int64_t enough = search::kUnlimited) const;

 private:
  [[nodiscard]] std::int64_t lost_with(search::Placement& placement, Bin failed, BinRange pool,
                                       search::Work& work) const;
  [[nodiscard]] bool has_room(const search::Placement& placement, Item item, Bin bin) const;

  const ProblemMapping* mapping_;
  /// By bin: protected work, which a failure moves all the same.
  std::vector<std::vector<Item>> fixed_;
};

}  // namespace evenkeel::planner
