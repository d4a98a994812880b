#pragma once

#include <vector>

#include "planner/problem/problem_mapping.h"
#include "search/search.h"

/// The N+1 check: would the work of any one failed node fit on the others? `--survive` plans for that, and
/// `status` reports it.
namespace evenkeel::planner {

/// Simulates the failure of each node in turn.
class Survival {
 public:
  explicit Survival(const ProblemMapping& mapping);

  struct Losses {
    /// The work of these nodes would not all fit on the rest.
    std::vector<Bin> bins;
    std::int64_t items = 0;
  };

  /// Places each failed node's work greedily, largest first, under the hard rules and up to capacity. Shut
  /// bins take nothing. Leaves the placement as it was, adds its effort to `work`, and stops once more than
  /// `enough` items are lost.
  [[nodiscard]] Losses losses(search::Placement& placement, search::Work& work,
                              std::int64_t enough = search::kUnlimited) const;

 private:
  [[nodiscard]] std::int64_t lost_with(search::Placement& placement, Bin failed, BinRange pool,
                                       search::Work& work) const;
  [[nodiscard]] bool has_room(const search::Placement& placement, Item item, Bin bin) const;

  const ProblemMapping* mapping_;
  /// Lists each bin's protected work. No plan moves it, but a failure does.
  std::vector<std::vector<Item>> fixed_;
};

}  // namespace evenkeel::planner
