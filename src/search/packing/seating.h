#pragma once

#include <vector>

#include "search/search.h"

/// Makes room for many unplaced items at once. Taking them one at a time wastes moves, since the room that
/// one is given decides what the next must push out.
namespace evenkeel::search {

struct SeatingGoal {
  BinRange bins;
  /// These items began unplaced and rank alike, so one may give up its place for another.
  std::vector<Item> items;
  /// Marks, by item, those that a term may refuse a move or require one of.
  std::vector<bool> ruled;
  std::int64_t max_moves = kUnlimited;
  /// Only items that began unplaced are moved.
  bool without_moves = false;
  Work work = 0;
};

/// Places as many of the items as it can, with as few moves as it can. It changes the placement only for one
/// that is better in those two and passes verify(). The targets must penalise load above the limits instead
/// of capping it.
void seat(Search& search, const SeatingGoal& goal);

}  // namespace evenkeel::search
