#pragma once

#include <span>
#include <vector>

#include "search/placement.h"

/// A part of a packing problem, counted by shape. Items have one shape if they demand the same and may enter
/// the same bins, so thousands of items are often a few hundred shapes.
namespace evenkeel::search {

/// Returns the most that a bin may hold, under targets that penalise load above the limits.
[[nodiscard]] Amount limit_of(const Placement& placement, std::size_t dimension, Bin bin);

/// Some bins in rising order, and the movable items that are to share them.
struct Part {
  std::vector<Bin> bins;
  std::vector<Item> items;
};

/// Splits the bins of `all` and their items into parts between which no item can move. Only the bins of
/// `open` take arrivals.
[[nodiscard]] std::vector<Part> independent_parts(const Placement& placement, BinRange all, BinRange open);

/// Numbers the bins and items of a part from zero, and keeps only the dimensions that can run out first.
class Shapes {
 public:
  using Shape = std::uint32_t;

  Shapes(const Placement& placement, Part part, BinRange open);

  /// These translate the part's numbers to the placement's.
  [[nodiscard]] const std::vector<Bin>& bins() const { return part_.bins; }
  [[nodiscard]] const std::vector<Item>& items() const { return part_.items; }
  [[nodiscard]] const std::vector<std::size_t>& dimensions() const { return dimensions_; }
  /// Returns the part's number for one of the placement's bins, or kNoBin.
  [[nodiscard]] Bin local(Bin bin) const;

  [[nodiscard]] std::size_t size() const { return mask_of_.size(); }
  [[nodiscard]] Shape shape_of(Item item) const { return shape_of_[item]; }
  [[nodiscard]] std::span<const Amount> demand(Shape shape) const {
    return {demands_.data() + shape * dimensions_.size(), dimensions_.size()};
  }
  /// Returns what the bin's movable items may add up to. That is never less than it held to begin with.
  [[nodiscard]] std::span<const Amount> room(Bin bin) const {
    return {rooms_.data() + bin * dimensions_.size(), dimensions_.size()};
  }
  /// Returns the mean demand in a dimension of the items that have any.
  [[nodiscard]] double typical(std::size_t dimension) const { return typical_[dimension]; }
  /// Adds up `amounts` over the dimensions, each in units of typical().
  [[nodiscard]] double bulk(std::span<const Amount> amounts) const;

  /// Each mask says, by bin, where its shapes may arrive. No two are equal.
  [[nodiscard]] const std::vector<std::vector<bool>>& masks() const { return masks_; }
  [[nodiscard]] std::uint32_t mask_of(Shape shape) const { return mask_of_[shape]; }
  /// Returns whether the mask allows the bin, and the bin was not past its limit in anything that the shape
  /// demands.
  [[nodiscard]] bool may_arrive(Shape shape, Bin bin) const {
    return masks_[mask_of_[shape]][bin] && (demanded_[shape] & past_limit_[bin]) == 0;
  }

 private:
  void choose_dimensions(const Placement& placement);
  void add_shapes(const Placement& placement, BinRange open);

  Part part_;
  std::vector<std::size_t> dimensions_;
  std::vector<Amount> rooms_;
  std::vector<Amount> demands_;
  std::vector<double> typical_;
  std::vector<Shape> shape_of_;
  std::vector<std::uint32_t> mask_of_;
  std::vector<std::vector<bool>> masks_;
  /// These have a bit for each dimension, by shape and by bin. Beyond 64, dimensions share bits.
  std::vector<std::uint64_t> demanded_;
  std::vector<std::uint64_t> past_limit_;
};

}  // namespace evenkeel::search
