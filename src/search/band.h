#pragma once

#include <vector>

#include "search/placement.h"

namespace evenkeel::search {

/// A load as millionths of a bin's size.
using Share = std::int64_t;
inline constexpr Share kFullShare = 1'000'000;

/// Asks the loads of some bins to lie within `width` of each other, wherever that band may be.
struct Band {
  struct Axis {
    std::size_t dimension = 0;
    /// By bin. One of no size is left out.
    std::vector<Amount> sizes;
  };

  BinRange bins;
  std::vector<Axis> axes;
  Share width = 0;

  /// The load of all the bins together, which no move among them changes.
  [[nodiscard]] Share mean(const Loads& loads, const Axis& axis) const;
  /// Puts the band's lower edge at `low`.
  void pin(Loads& loads, const Axis& axis, Share low) const;
  void pin_around_mean(Loads& loads) const;
  /// Slides the band to where the present loads, as weighted, miss it least.
  void recentre(Loads& loads) const;
  /// Whether the loads lie within the width of each other.
  [[nodiscard]] bool holds(const Loads& loads) const;
};

[[nodiscard]] Share share_in(Amount load, Amount size);
/// The smallest load whose share is at least `share`.
[[nodiscard]] Amount load_at(Share share, Amount size);

}  // namespace evenkeel::search
