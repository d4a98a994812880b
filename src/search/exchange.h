#pragma once

#include <array>
#include <functional>
#include <vector>

#include "search/search.h"

/// The basic neighbourhood of the local search: single moves and swaps around one bin. The candidates are
/// laid out as flat arrays, so that the vectorised kernels can cost them all at once.
namespace evenkeel::search {

/// One item's move, or two items' swap.
struct Change {
  std::array<Move, 2> slots{};
  std::size_t count = 0;
  Cost delta;

  [[nodiscard]] bool found() const { return count > 0; }
  [[nodiscard]] std::span<const Move> moves() const { return {slots.data(), count}; }
};

/// How widely to look for a change.
struct Reach {
  BinRange bins;
  /// The count of moves may rise by this much.
  std::int64_t extra_moves = 2;
  /// These limit how many of the bin's own items are tried, and how many from other bins.
  std::size_t own_items = 128;
  std::size_t other_items = 512;
  bool swaps = true;
  /// If set, it is asked about each change that would be the best so far, and may refuse it.
  std::function<bool(const Change&)> wanted;
};

/// The neighbourhood of one bin: an item leaves it, enters it, or both.
class Exchange {
 public:
  explicit Exchange(Search& search) : search_(search), placement_(search.placement) {}

  /// Returns the change around `bin` that lowers the load cost most and keeps the rules, without making it.
  /// If no change lowers that cost, the result is not found().
  [[nodiscard]] Change best_around(Bin bin, const Reach& reach);

 private:
  /// One dimension of a Market. `rest` is the load of each partner's bin without that partner.
  struct Offers {
    std::vector<Amount> demand;
    std::vector<Amount> rest;
    std::vector<Amount> cap;
    std::vector<Amount> low;
    std::vector<Amount> high;
    std::vector<std::int64_t> weight;
  };

  /// The possible swap partners from other bins, one in each row. `moves` and `costs` hold the part of a
  /// swap's effect that does not depend on the item that it is swapped with.
  struct Market {
    std::vector<Item> items;
    std::vector<Bin> bins;
    std::vector<std::int64_t> moves;
    std::vector<std::int64_t> costs;
    std::vector<Offers> offers;
  };

  /// With more bins than this, a scan costs far more than looking for one of the same demand.
  static constexpr std::size_t kManyBins = 128;

  /// Returns false if a scan for an item of the same demand shows that this one cannot beat the best so far
  /// by leaving its origin.
  [[nodiscard]] bool twin_leaves_hope(Item item, std::int64_t relief) const;
  void try_leaving(Item item);
  void choose_others();
  void choose_moved_others();
  void tabulate(Market& market) const;
  /// Returns the swap partners for `item`, possibly with extra ones. With no move to spare, an item that is
  /// still at its origin can only swap with a partner whose own move is undone by that, so a shorter list is
  /// used.
  [[nodiscard]] const Market& market_for(Item item);
  /// Tries to swap `item` with each partner. With kNoItem, tries each partner's plain arrival.
  void try_trading(Item item);
  void add_trade_costs(Item item, const Market& market);
  void consider(Change change);
  /// Returns whether a change with these figures could beat the best so far.
  [[nodiscard]] bool promising(std::int64_t load, std::int64_t moves, std::int64_t disruption) const;
  /// Appends one item of each kind and origin in `bin`, at most `most` of them.
  void add_distinct(Bin bin, std::size_t most, std::vector<Item>& items);

  Search& search_;
  Placement& placement_;
  const Reach* reach_ = nullptr;
  Bin bin_ = kNoBin;
  Change best_;

  std::vector<Item> own_;
  /// Lists the items of `own_` that were scanned for, each with the least that its arrival would cost.
  std::vector<std::pair<Item, std::int64_t>> scanned_;
  Market others_;
  /// Holds the rows of `others_` whose arrival frees a move. It is usually very short.
  Market thrifty_;
  bool thrifty_is_known_ = false;
  std::vector<std::int64_t> deltas_;
  std::vector<Bin> partners_;
  /// Holds, for each kind of item, the last call of add_distinct() that met it, and that item's origin.
  std::vector<std::pair<std::uint64_t, Bin>> seen_;
  std::uint64_t listing_ = 0;
};

}  // namespace evenkeel::search
