#pragma once

#include <vector>

#include "search/search.h"

/// A small large-neighbourhood search. It finds rearrangements of several items that no single move or swap
/// leads to.
namespace evenkeel::search {

/// Lifts a few items out of a few bins, and puts them back in the best way by branch and bound.
class Reinsertion {
 public:
  explicit Reinsertion(Search& search) : search_(search), placement_(search.placement) {}

  /// Rearranges `items`, which are in `bins`, among those bins. Keeps the result and returns true only if it
  /// is better and has at most `max_moves`. The search is exact unless it meets `dead_ends` dead ends first.
  bool improve(const std::vector<Item>& items, const std::vector<Bin>& bins, std::int64_t max_moves,
               std::int64_t dead_ends);

  /// Calls improve() on `focus` and up to `others` more bins of `range`, with up to `each` random items from
  /// every one.
  bool improve_around(Bin focus, BinRange range, std::size_t others, std::size_t each,
                      std::int64_t max_moves);

 private:
  void descend(std::size_t placed);
  void refresh_column(std::size_t column, std::size_t placed);
  /// Brings the item that is hardest to place to position `placed`. Returns a cost that no completion beats,
  /// or nothing if an item fits nowhere.
  [[nodiscard]] std::optional<Cost> choose_next(std::size_t placed);
  [[nodiscard]] std::int64_t& delta(std::size_t row, std::size_t column) {
    return deltas_[row * bins_.size() + column];
  }

  Search& search_;
  Placement& placement_;
  std::vector<Item> items_;
  std::vector<Bin> bins_;
  /// Lists positions in `items_`, in the order of placing.
  std::vector<std::size_t> order_;
  /// Holds, by item and bin, the load cost of placing the item there now.
  std::vector<std::int64_t> deltas_;
  /// Stacks the candidate columns of each level of the recursion.
  std::vector<std::pair<std::int64_t, std::size_t>> choices_;
  std::vector<Move> best_;
  Cost best_cost_;
  std::int64_t max_moves_ = 0;
  std::int64_t dead_ends_ = 0;

  std::vector<Item> picked_items_;
  std::vector<Item> contents_;
  std::vector<Bin> picked_bins_;
};

}  // namespace evenkeel::search
