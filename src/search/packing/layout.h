#pragma once

#include <span>
#include <vector>

#include "search/packing/shapes.h"

/// A light working copy of one part of a placement, which does not tell twins apart. Twins are items of one
/// shape that no rule concerns. One that leaves a bin and another that arrives there cancel, so the moves are
/// counted as vacancies: the items that a bin has fewer of than it began with.
namespace evenkeel::search {

/// Disjoint lists of numbers, which add, remove and draw in constant time.
class Lists {
 public:
  Lists(std::size_t lists, std::size_t members) : lists_(lists), slots_(members, kAbsent) {}

  [[nodiscard]] const std::vector<std::uint32_t>& operator[](std::size_t list) const { return lists_[list]; }
  /// Puts the member into the list or takes it out, unless that is so already.
  void set(std::size_t list, std::uint32_t member, bool listed);

 private:
  static constexpr std::uint32_t kAbsent = kNoItem;

  std::vector<std::vector<std::uint32_t>> lists_;
  std::vector<std::uint32_t> slots_;
};

/// What a layout may do with an item.
struct Freedom {
  /// A term may refuse its moves, so the placement follows each of them.
  bool ruled = false;
  /// It stays where it is.
  bool held = false;
  /// It began unplaced, and may end so.
  bool optional = false;
};

/// Items and bins have the numbers that Shapes gives them. One more bin, nowhere(), has room for everything.
/// It is the origin of the optional items, and takes only them and their twins.
class Layout {
 public:
  Layout(Placement& placement, const Shapes& shapes, std::vector<Freedom> freedom);

  [[nodiscard]] const Shapes& shapes() const { return shapes_; }
  [[nodiscard]] Bin nowhere() const { return nowhere_; }
  [[nodiscard]] Bin bin_of(Item item) const { return items_[item].bin; }
  [[nodiscard]] std::span<const Amount> demand(Item item) const { return shapes_.demand(items_[item].shape); }
  [[nodiscard]] bool are_twins(Item a, Item b) const { return items_[a].family == items_[b].family; }
  /// Returns the room that is left, which is negative where the bin is overfull.
  [[nodiscard]] std::span<const Amount> spare(Bin bin) const {
    return {spare_.data() + bin * dimensions_, dimensions_};
  }
  /// Counts the moves of the whole placement, as they would be after commit().
  [[nodiscard]] std::int64_t moves() const { return moves_; }

  /// None of these lists has held items.
  [[nodiscard]] const std::vector<Item>& items_in(Bin bin) const { return contents_[bin]; }
  /// Returns the items that their bins have more of than they began with.
  [[nodiscard]] const std::vector<Item>& guests() const { return guests_[0]; }
  [[nodiscard]] const std::vector<Item>& guests_like(Item item) const {
    return guests_by_family_[items_[item].family];
  }
  /// A vacancy is named by an item that began in its bin. A shut bin has none.
  [[nodiscard]] const std::vector<Item>& vacancies_in(Bin bin) const { return vacancies_by_bin_[bin]; }
  [[nodiscard]] const std::vector<Item>& vacancies_for(Item item) const {
    return vacancies_by_family_[items_[item].family];
  }
  [[nodiscard]] Bin origin_of(Item item) const { return items_[item].origin; }
  /// Returns the bins that are not shut and that the item's mask allows.
  [[nodiscard]] const std::vector<Bin>& bins_for(Item item) const {
    return open_by_mask_[shapes_.mask_of(items_[item].shape)];
  }

  /// A shut bin takes nothing.
  void set_shut(std::span<const Bin> bins, bool shut);
  [[nodiscard]] bool is_shut(Bin bin) const { return shut_[bin]; }

  [[nodiscard]] bool fits(Item item, Bin bin) const { return covers(spare(bin), demand(item)); }
  /// Returns whether the item may enter the bin if enough others leave. Terms are not asked.
  [[nodiscard]] bool may_enter(Item item, Bin bin) const {
    const Entry& own = items_[item];
    if (shut_[bin]) return false;
    if (surplus(own, bin) < 0) return true;
    return bin != nowhere_ && shapes_.may_arrive(own.shape, bin) && covers(shapes_.room(bin), demand(item));
  }

  /// Moves the item for a trial, which changes only bin_of(), spare() and moves(). The caller must shift it
  /// back before anything else is changed.
  void shift(Item item, Bin to) {
    Entry& own = items_[item];
    const Bin from = own.bin;
    if (from != nowhere_ && surplus(own, from) <= 0) moves_ += own.moves;
    if (to != nowhere_ && surplus(own, to) < 0) moves_ -= own.moves;
    if (own.row != kNoRow) {
      --surplus_[own.row + from];
      ++surplus_[own.row + to];
    }
    own.bin = to;
    const auto amounts = demand(item);
    for (std::size_t d = 0; d < amounts.size(); ++d) {
      spare_[from * amounts.size() + d] += amounts[d];
      spare_[to * amounts.size() + d] -= amounts[d];
    }
  }
  /// Makes the moves one after another and returns true, unless a term refuses one, or they leave a rule
  /// worse or a requirement unmet. Only being placed is a requirement that they may give up.
  bool try_moves(std::span<const Move> moves);
  /// Moves the item without any check.
  void move(Item item, Bin to);

  /// Brings the placement to this layout. Of twins, the most disruptive ones stay.
  void commit();

 private:
  static constexpr std::uint32_t kNoRow = kNoItem;

  struct Entry {
    Bin bin = kNoBin;
    /// This is kNoBin for an item that did not begin in the part and has to stay placed.
    Bin origin = kNoBin;
    Shapes::Shape shape = 0;
    /// Twins share a family, and a row of `surplus_`. An item without twins needs no row.
    std::uint32_t family = 0;
    std::uint32_t row = kNoRow;
    std::int32_t moves = 0;
  };

  static bool covers(std::span<const Amount> room, std::span<const Amount> demand) {
    bool all = true;
    for (std::size_t d = 0; d < demand.size(); ++d) all &= demand[d] <= room[d];
    return all;
  }
  /// Returns how many more of the item's family are in the bin than began there.
  [[nodiscard]] std::int32_t surplus(const Entry& own, Bin bin) const {
    if (own.row != kNoRow) return surplus_[own.row + bin];
    return (own.bin == bin ? 1 : 0) - (own.origin == bin ? 1 : 0);
  }
  [[nodiscard]] Bin global(Bin bin) const { return bin == nowhere_ ? kNoBin : shapes_.bins()[bin]; }
  void form_families();
  void list_guests_and_vacancies(Item like, Bin bin);
  void list_open_bins();
  void commit_family(std::vector<Item>& members, std::vector<std::int32_t>& places);

  Placement& placement_;
  const Shapes& shapes_;
  std::vector<Freedom> freedom_;
  Bin nowhere_;
  std::size_t dimensions_;
  std::vector<Entry> items_;
  std::vector<Amount> spare_;
  std::vector<std::int32_t> surplus_;
  std::vector<bool> shut_;
  std::int64_t moves_;
  std::vector<std::vector<Item>> natives_;
  std::vector<std::vector<Bin>> open_by_mask_;
  Lists contents_;
  Lists guests_;
  Lists guests_by_family_;
  Lists vacancies_by_bin_;
  Lists vacancies_by_family_;
};

}  // namespace evenkeel::search
