#pragma once

#include <optional>
#include <span>
#include <vector>

#include "search/loads.h"
#include "search/term.h"

/// The state that every search strategy works on. A strategy tries a change by making it, reading the cost,
/// and rolling back to a mark if it is no better.
namespace evenkeel::search {

struct Move {
  Item item = kNoItem;
  Bin to = kNoBin;

  bool operator==(const Move&) const = default;
};

/// Records where each item is, keeps the cost up to date, and can undo every change.
class Placement {
 public:
  /// Starts with every item at its origin. The problem must outlive the placement and its copies.
  Placement(const Problem& problem, Terms terms);

  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] const ItemSpec& spec(Item item) const { return problem_->items[item]; }
  [[nodiscard]] std::span<const Amount> demand(Item item) const { return problem_->demand(item); }
  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] const Loads& loads() const { return loads_; }
  [[nodiscard]] Loads& loads() { return loads_; }

  [[nodiscard]] Bin bin_of(Item item) const { return bins_[item]; }
  [[nodiscard]] std::span<const Bin> bins() const { return bins_; }
  /// Returns the bin's movable items. Any change of the placement may reorder them.
  [[nodiscard]] const std::vector<Item>& items_in(Bin bin) const { return contents_[bin]; }
  /// Returns the items that are placed away from their origin.
  [[nodiscard]] const std::vector<Item>& moved() const { return moved_; }

  /// Returns the load that no move can take out of a bin.
  [[nodiscard]] Amount fixed_load(std::size_t dimension, Bin bin) const { return fixed_[dimension][bin]; }
  [[nodiscard]] Amount start_load(std::size_t dimension, Bin bin) const { return start_[dimension][bin]; }

  [[nodiscard]] Cost cost() const { return cost_ + Cost{.load = loads_.cost() + move_penalties_}; }
  /// Recomputes cost() without the running totals, so that debug builds and tests can compare the two.
  [[nodiscard]] Cost cost_from_scratch() const;
  /// Returns whether `a` beats `b` under the present targets.
  [[nodiscard]] bool better(const Cost& a, const Cost& b) const;

  /// A shut bin takes nothing, not even its own items back.
  void set_shut(Bin bin, bool shut) { shut_[bin] = shut; }
  [[nodiscard]] bool is_shut(Bin bin) const { return shut_[bin]; }

  /// Returns whether the bin is not shut and the item's mask allows it.
  [[nodiscard]] bool permits(Item item, Bin bin) const {
    const ItemSpec& own = spec(item);
    const std::uint32_t mask = loads_.targets().only_favoured ? own.favoured : own.allowed;
    return !shut_[bin] && (bin == own.origin || problem_->masks[mask][bin]);
  }
  /// Returns whether an item that is elsewhere stays within the bin's caps. An item always fits its origin
  /// while nothing has arrived there, even if that bin started overfull.
  [[nodiscard]] bool fits(Item item, Bin bin) const {
    return (bin == spec(item).origin && arrivals_[bin] == 0) || loads_.fits(bin, demand(item));
  }
  /// Returns whether every term lets the item into the bin. The item must be lifted.
  [[nodiscard]] bool admits(Item item, Bin bin) const;
  /// Combines permits(), fits() and admits(). The item must be lifted.
  [[nodiscard]] bool takes(Item item, Bin bin) const {
    return permits(item, bin) && fits(item, bin) && admits(item, bin);
  }
  /// Returns the weight of the heaviest requirement that moving the item could meet, or zero.
  [[nodiscard]] std::int64_t unmet_of(Item item) const;
  /// Returns an item that makes a term refuse `item` in `bin`, or kNoItem if the term names none.
  [[nodiscard]] Item blocker(Item item, Bin bin) const;

  /// Returns what being in `bin` adds to the count of moves.
  [[nodiscard]] std::int64_t moves_in(Item item, Bin bin) const {
    return bin == spec(item).origin || bin == kNoBin ? 0 : spec(item).moves;
  }
  [[nodiscard]] std::int64_t moves_delta(Item item, Bin to) const {
    return moves_in(item, to) - moves_in(item, bins_[item]);
  }

  /// Adds `rate` thousandths of each moved item's disruption to the load cost, so that only moves which gain
  /// more than that are made.
  void set_move_penalty(std::int64_t rate);
  [[nodiscard]] std::int64_t move_penalty(Item item) const {
    return spec(item).disruption * move_penalty_rate_ / 1000;
  }
  [[nodiscard]] std::int64_t move_penalty_in(Item item, Bin bin) const {
    return move_penalty_rate_ == 0 || bin == spec(item).origin || bin == kNoBin ? 0 : move_penalty(item);
  }

  /// Returns how making the moves together would change the cost, apart from its `load` field, or nothing if
  /// a term refuses them. The placement stays as it was.
  [[nodiscard]] std::optional<Cost> probe(std::span<const Move> moves);

  /// Moves the item without any check. A move to kNoBin lifts it: it is then in no bin.
  void move(Item item, Bin to);
  void lift(Item item) { move(item, kNoBin); }
  /// Lifts all the items, and then places each in turn. Returns false as soon as a bin refuses one, and the
  /// caller must then roll back.
  [[nodiscard]] bool move_together(std::span<const Move> moves);

  /// A point in the history of changes, to which rollback() can return.
  using Mark = std::size_t;
  [[nodiscard]] Mark mark() const { return log_.size(); }
  void rollback(Mark mark);
  /// Returns the present bin of each item that has changed since `mark`.
  [[nodiscard]] std::vector<Move> moves_since(Mark mark) const;
  void apply(std::span<const Move> moves);
  /// Keeps only what rollback() needs to return to `mark` or to an earlier one. Later marks become invalid.
  void condense_history(Mark mark);

 private:
  void relocate(Item item, Bin to);
  void tell_lift(Item item, Bin bin, Cost& cost);
  void tell_place(Item item, Bin bin, Cost& cost);
  [[nodiscard]] Cost own_cost(Item item, Bin bin) const;

  const Problem* problem_;
  Terms terms_;
  Loads loads_;
  std::vector<std::vector<Amount>> fixed_;
  std::vector<std::vector<Amount>> start_;
  std::vector<Bin> bins_;
  /// Holds, for each item, one bit for each term that watches it.
  std::vector<std::uint32_t> watchers_;
  std::vector<std::vector<Item>> contents_;
  std::vector<std::uint32_t> content_slot_;
  std::vector<Item> moved_;
  std::vector<std::uint32_t> moved_slot_;
  std::vector<std::int32_t> arrivals_;
  std::vector<bool> shut_;
  /// Lists each change as the item and the bin that it left.
  std::vector<Move> log_;
  /// Holds the cost without its `load` field, which cost() adds.
  Cost cost_;
  std::int64_t move_penalty_rate_ = 0;
  std::int64_t move_penalties_ = 0;
};

}  // namespace evenkeel::search
