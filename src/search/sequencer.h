#pragma once

#include <vector>

#include "search/placement.h"

/// Turns a final placement into a list of moves. A placement that is legal in itself may still be out of
/// reach, as when two full bins must trade items.
namespace evenkeel::search {

struct Sequence {
  /// Each move is legal once those before it have finished.
  std::vector<Move> steps;
  /// These items could not be brought to their bins.
  std::vector<Item> stranded;
  /// Counts the moves that only park an item in a third bin.
  std::int64_t parked = 0;
};

/// Finds an order in which a placement can be reached from the origins, one move at a time.
class Sequencer {
 public:
  /// `start` must have every item at its origin. No move fills a bin past its caps in `start`, or past the
  /// load that the bin ends with if that is more.
  explicit Sequencer(Placement start) : replay_(std::move(start)) {}

  /// Orders the moves that lead to `goal`, spending up to `most_parked` more on parking. Moves that meet
  /// requirements come first, and then those that lower the load cost of `start` most, unless that order
  /// strands an item.
  [[nodiscard]] Sequence order(const Placement& goal, std::int64_t most_parked);

 private:
  [[nodiscard]] Sequence attempt(const Placement& goal, std::vector<Item> first,
                                 const std::vector<Item>& later, std::int64_t most_parked);
  /// Makes every move of `pending` that is legal, until none is.
  void advance(const Placement& goal, std::vector<Item>& pending, Sequence& sequence);
  bool try_move(const Placement& goal, Move move, Sequence& sequence);
  bool park_one(const Placement& goal, Sequence& sequence);

  Placement replay_;
};

}  // namespace evenkeel::search
