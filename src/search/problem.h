#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

/// The input of the search: items with demands, to be placed in bins, and the ranked cost of a placement.
/// Nothing in this folder knows what items and bins stand for.
namespace evenkeel::search {

using Item = std::uint32_t;
using Bin = std::uint32_t;
using Amount = std::int64_t;

inline constexpr Item kNoItem = std::numeric_limits<Item>::max();
inline constexpr Bin kNoBin = std::numeric_limits<Bin>::max();
inline constexpr Amount kUnlimited = Amount{1} << 60;

/// Ranked costs: no gain in a later field makes up for a loss in an earlier one.
struct Cost {
  /// Measures how much worse the rules are than at the start. It is zero in every state that is kept.
  std::int64_t new_violations = 0;
  /// Sums the weights of the requirements that are not met yet, such as items that must leave their bins.
  std::int64_t unmet = 0;
  /// Measures how far the bins are from their targets.
  std::int64_t load = 0;
  std::int64_t moves = 0;
  /// Measures how much the moves disturb, which tells equally short plans apart.
  std::int64_t disruption = 0;

  auto operator<=>(const Cost&) const = default;
  Cost operator+(const Cost& other) const {
    return {new_violations + other.new_violations, unmet + other.unmet, load + other.load,
            moves + other.moves, disruption + other.disruption};
  }
  Cost operator-(const Cost& other) const {
    return {new_violations - other.new_violations, unmet - other.unmet, load - other.load,
            moves - other.moves, disruption - other.disruption};
  }
  /// Returns whether a change by this much leaves the rules and the requirements no worse.
  [[nodiscard]] bool keeps_rules() const { return new_violations <= 0 && unmet <= 0; }
};

/// The bins from `first` up to but not including `last`. A scan of neighbouring bins reads memory in order.
struct BinRange {
  Bin first = 0;
  Bin last = 0;

  [[nodiscard]] std::size_t size() const { return last - first; }
  [[nodiscard]] bool contains(Bin bin) const { return bin >= first && bin < last; }
};

struct ItemSpec {
  /// This is kNoBin for an item that starts unplaced.
  Bin origin = kNoBin;
  /// Items of one kind differ only in their origin, so one trial stands for all of them.
  std::uint32_t kind = 0;
  /// Indexes Problem::masks. The origin is always allowed.
  std::uint32_t allowed = 0;
  /// Indexes the mask of those allowed bins that the item likes no less than its origin.
  std::uint32_t favoured = 0;
  /// The item adds these two to the cost while it is anywhere but at its origin.
  std::int32_t moves = 1;
  std::int32_t disruption = 0;
  bool movable = true;
  /// The item may wait in a third bin, to break a cycle of moves.
  bool parkable = false;
};

struct Problem {
  std::size_t bins = 0;
  std::size_t dimensions = 0;
  std::vector<ItemSpec> items;
  /// Holds the demands by kind of item, then by dimension.
  std::vector<Amount> demands;
  /// Holds the load that belongs to no item, by dimension and then by bin.
  std::vector<std::vector<Amount>> base;
  /// Each mask says, by bin, where an item may go. Items share masks.
  std::vector<std::vector<bool>> masks;
  /// Bins of one kind are interchangeable while they hold nothing movable. If this is empty, all bins differ.
  std::vector<std::uint32_t> bin_kinds;

  [[nodiscard]] std::uint32_t kind_of(Bin bin) const { return bin_kinds.empty() ? bin : bin_kinds[bin]; }
  [[nodiscard]] std::span<const Amount> demand(Item item) const {
    return {demands.data() + items[item].kind * dimensions, dimensions};
  }
  /// Returns, for each bin, the moves that emptying it would take at the start.
  [[nodiscard]] std::vector<std::int64_t> residents() const {
    std::vector<std::int64_t> moves(bins);
    for (const ItemSpec& spec : items) {
      if (spec.movable && spec.origin != kNoBin) moves[spec.origin] += spec.moves;
    }
    return moves;
  }
};

}  // namespace evenkeel::search
