#pragma once

#include <array>
#include <functional>
#include <vector>

#include "search/search.h"

namespace evenkeel::search {

/// One item's move, or two items' swap.
struct Change {
  std::array<Move, 2> moves{};
  std::size_t count = 0;
  Cost delta;

  [[nodiscard]] bool found() const { return count > 0; }
  [[nodiscard]] std::span<const Move> steps() const { return {moves.data(), count}; }
};

/// How widely to look for a change.
struct Reach {
  BinRange bins;
  /// How far the count of moves may rise.
  std::int64_t extra_moves = 2;
  /// How many of the bin's own items to try, and how many of other bins'.
  std::size_t own_items = 128;
  std::size_t other_items = 512;
  bool swaps = true;
  /// May veto a change that would be the best so far.
  std::function<bool(const Change&)> wanted;
};

/// The neighbourhood of one bin: an item leaves it, enters it, or both.
class Exchange {
 public:
  explicit Exchange(Search& search) : search_(search), placement_(search.placement) {}

  /// The change around `bin` that lowers the load cost most and keeps the rules, if any lowers it.
  [[nodiscard]] Change best_around(Bin bin, const Reach& reach);

 private:
  /// Other bins' items, each with its bin as it would be without it: one dimension, as flat arrays.
  struct Offers {
    std::vector<Amount> demand;
    std::vector<Amount> rest;
    std::vector<Amount> cap;
    std::vector<Amount> low;
    std::vector<Amount> high;
    std::vector<std::int64_t> weight;
  };

  /// Other bins' items, a row each, with what their coming here does to the count of moves and the cost.
  struct Market {
    std::vector<Item> items;
    std::vector<Bin> bins;
    std::vector<std::int64_t> moves;
    std::vector<std::int64_t> costs;
    std::vector<Offers> offers;
  };

  void try_leaving(Item item);
  void choose_others();
  void choose_moved_others();
  void tabulate(Market& market) const;
  /// The rows that a trade with `item` could use, or more.
  [[nodiscard]] const Market& market_for(Item item);
  /// `item` may be kNoItem, for a plain arrival.
  void try_trading(Item item);
  void add_trade_costs(Item item, const Market& market);
  void consider(Change change);
  /// Whether a change with these figures could beat the best so far.
  [[nodiscard]] bool promising(std::int64_t load, std::int64_t moves, std::int64_t disruption) const;
  /// Appends one item of each kind and origin in `bin`, at most `most` of them.
  void add_distinct(Bin bin, std::size_t most, std::vector<Item>& items);

  Search& search_;
  Placement& placement_;
  const Reach* reach_ = nullptr;
  Bin bin_ = kNoBin;
  Change best_;

  std::vector<Item> own_;
  Market others_;
  /// Those of `others_` that leave a move to spare. With none to begin with, that is very few.
  Market thrifty_;
  bool thrifty_is_known_ = false;
  std::vector<std::int64_t> deltas_;
  std::vector<Bin> partners_;
  /// By kind: the listing that last met it, and that item's origin.
  std::vector<std::pair<std::uint64_t, Bin>> seen_;
  std::uint64_t listing_ = 0;
};

}  // namespace evenkeel::search
