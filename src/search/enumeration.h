#pragma once

#include <functional>
#include <vector>

#include "search/search.h"

namespace evenkeel::search {

/// Every way of making a few moves, for problems small enough to try them all.
class Enumeration {
 public:
  /// The placement must have every item at its origin.
  Enumeration(Search& search, Work work);

  /// Calls `visit` on each placement that has exactly `moves` moves. It keeps to the allowed bins but
  /// checks nothing else. False if the effort ran out first, or no placement has more.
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
