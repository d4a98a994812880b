#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

/// Places items in bins. Nothing here knows what either stands for.
namespace evenkeel::search {

using Item = std::uint32_t;
using Bin = std::uint32_t;
using Amount = std::int64_t;

inline constexpr Item kNoItem = std::numeric_limits<Item>::max();
inline constexpr Bin kNoBin = std::numeric_limits<Bin>::max();
inline constexpr Amount kUnlimited = Amount{1} << 60;

/// Ranked costs: no gain in a later field makes up for a loss in an earlier one.
struct Cost {
  /// How far rules are worse than at the start. Zero in every state that is kept.
  std::int64_t new_violations = 0;
  /// What ought to change and has not.
  std::int64_t unmet = 0;
  /// How far bins are from their targets.
  std::int64_t load = 0;
  std::int64_t moves = 0;
  /// Tells equally short plans apart.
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
  /// Whether a change by this much leaves the higher goals no worse.
  [[nodiscard]] bool keeps_rules() const { return new_violations <= 0 && unmet <= 0; }
};

/// Neighbouring bins, so that a scan reads memory in order.
struct BinRange {
  Bin first = 0;
  Bin last = 0;

  [[nodiscard]] std::size_t size() const { return last - first; }
  [[nodiscard]] bool contains(Bin bin) const { return bin >= first && bin < last; }
};

struct ItemSpec {
  /// kNoBin for an item that starts unplaced.
  Bin origin = kNoBin;
  /// Items of one kind differ only in their origin, so one trial stands for all of them.
  std::uint32_t kind = 0;
  /// Indexes Problem::masks. The origin is always allowed.
  std::uint32_t allowed = 0;
  /// Those of the allowed bins that it likes no less than its origin.
  std::uint32_t favoured = 0;
  /// The two costs of being anywhere but at the origin.
  std::int32_t moves = 1;
  std::int32_t disruption = 0;
  bool movable = true;
  /// May wait in a third bin to break a cycle of moves.
  bool parkable = false;
};

struct Problem {
  std::size_t bins = 0;
  std::size_t dimensions = 0;
  std::vector<ItemSpec> items;
  /// By kind, then by dimension.
  std::vector<Amount> demands;
  /// Load that belongs to no item: by dimension, then by bin.
  std::vector<std::vector<Amount>> base;
  std::vector<std::vector<bool>> masks;
  /// Bins of one kind are interchangeable while they hold nothing movable. If empty, all differ.
  std::vector<std::uint32_t> bin_kinds;

  [[nodiscard]] std::uint32_t kind_of(Bin bin) const { return bin_kinds.empty() ? bin : bin_kinds[bin]; }
  [[nodiscard]] std::span<const Amount> demand(Item item) const {
    return {demands.data() + items[item].kind * dimensions, dimensions};
  }
  /// By bin, the moves that emptying it would take at the start.
  [[nodiscard]] std::vector<std::int64_t> residents() const {
    std::vector<std::int64_t> moves(bins);
    for (const ItemSpec& spec : items) {
      if (spec.movable && spec.origin != kNoBin) moves[spec.origin] += spec.moves;
    }
    return moves;
  }
};

}  // namespace evenkeel::search
