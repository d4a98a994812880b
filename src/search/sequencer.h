#pragma once

#include <vector>

#include "search/placement.h"

namespace evenkeel::search {

struct Sequence {
  /// Each is legal once those before it have finished.
  std::vector<Move> steps;
  /// The items that could not be brought to their bins.
  std::vector<Item> stranded;
  /// How many of the steps only park an item.
  std::int64_t parked = 0;
};

/// Finds an order in which a placement can be reached from the origins, one move at a time.
class Sequencer {
 public:
  /// `start` has every item at its origin. No step fills a bin past its caps there, or past the
  /// load that the bin ends with if that is more.
  explicit Sequencer(Placement start) : replay_(std::move(start)) {}

  /// Puts duties, then the moves that lower the load cost of `start` most, first where that strands nothing.
  [[nodiscard]] Sequence order(const Placement& goal, std::int64_t most_parked);

 private:
  [[nodiscard]] Sequence attempt(const Placement& goal, std::vector<Item> first,
                                 const std::vector<Item>& later, std::int64_t most_parked);
  /// Makes every move of `pending` that is legal, until none is.
  void advance(const Placement& goal, std::vector<Item>& pending, Sequence& sequence);
  bool try_step(const Placement& goal, Move step, Sequence& sequence);
  bool park_one(const Placement& goal, Sequence& sequence);

  Placement replay_;
};

}  // namespace evenkeel::search
