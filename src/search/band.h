#pragma once

#include <vector>

#include "search/placement.h"

/// The goal of balancing. A band asks for loads that are close to each other, at any level. The search meets
/// it by pinning it at one level, which gives each bin a plain low and high target.
namespace evenkeel::search {

/// A load as millionths of a bin's size.
using Share = std::int64_t;
inline constexpr Share kFullShare = 1'000'000;

/// Asks the loads of some bins to lie within `width` of each other, wherever that band may be.
struct Band {
  struct Axis {
    std::size_t dimension = 0;
    /// Holds each bin's size. A bin of size zero is no part of the band.
    std::vector<Amount> sizes;
  };

  BinRange bins;
  std::vector<Axis> axes;
  Share width = 0;

  /// Returns the share that all the bins hold together. No move among them changes it.
  [[nodiscard]] Share mean(const Loads& loads, const Axis& axis) const;
  /// Sets each bin's targets so that the band's lower edge lies at `low`.
  void pin(Loads& loads, const Axis& axis, Share low) const;
  void pin_around_mean(Loads& loads) const;
  /// Slides the band to where the present loads miss it least, counting stressed bins more.
  void recentre(Loads& loads) const;
  /// Sets caps and floors, so that no spread can grow wider than the widest is now. Each axis may use the
  /// room that this leaves it half above its present loads and half below.
  void confine(const Loads& loads, Targets& targets) const;
  /// Returns whether the loads lie within the width of each other, wherever the band is pinned.
  [[nodiscard]] bool holds(const Loads& loads) const;
};

[[nodiscard]] Share share_in(Amount load, Amount size);
/// Returns the smallest load whose share is at least `share`.
[[nodiscard]] Amount load_at(Share share, Amount size);

}  // namespace evenkeel::search
