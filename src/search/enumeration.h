#pragma once

#include <functional>
#include <vector>

#include "search/search.h"

/// Exhaustive search, for problems so small that every short plan can be tried.
namespace evenkeel::search {

/// Visits every placement that is a given number of moves from the start.
class Enumeration {
 public:
  /// The placement must have every item at its origin.
  Enumeration(Search& search, Work work);

  /// Calls `visit` on each placement that has exactly `moves` moves. Items keep to their allowed bins, but
  /// capacity and terms are left for `visit` to check. Returns false if the effort ran out first, or if no
  /// placement has more moves.
  bool visit_all(std::int64_t moves, const std::function<void()>& visit);

 private:
  void extend(std::size_t first, std::int64_t moves, const std::function<void()>& visit);

  Search& search_;
  Placement& placement_;
  Allowance allowance_;
  /// The movable items, with those that are interchangeable side by side.
  std::vector<Item> items_;
  std::int64_t most_moves_ = 0;
};

}  // namespace evenkeel::search
