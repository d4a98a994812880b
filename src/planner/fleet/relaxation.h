#pragma once

#include <functional>
#include <vector>

#include "planner/fleet/market.h"
#include "search/lp/pattern_lp.h"

/// Puts items and offers to the pattern programme, which counts the former by shape.
namespace evenkeel::planner {

/// Says whether the search is to end early.
using Stopped = std::function<bool()>;
using FleetItems = std::vector<const FleetItem*>;

[[nodiscard]] FleetItems pointers_to(const std::vector<FleetItem>& items);

/// An offer, and how many more nodes of it can be had.
struct Supply {
  const Offer* offer = nullptr;
  std::int64_t left = 0;
};

/// Where there are too many shapes, near ones are merged, and take the larger or the smaller demand.
enum class Rounding : std::uint8_t { kUp, kDown };

struct Relaxation {
  /// The items of each shape.
  std::vector<FleetItems> shapes;
  /// Its kinds are the positions in the supplies, and its costs are in whole units of money.
  search::Fleet fleet;
};

[[nodiscard]] Relaxation relax(const FleetItems& items, const std::vector<Supply>& supplies,
                               Rounding rounding, search::Work limit, const Stopped& stop);

/// No fleet of these supplies that holds the items costs less.
[[nodiscard]] Money lowest_price(const FleetItems& items, const std::vector<Supply>& supplies,
                                 search::Work limit, const Stopped& stop);

}  // namespace evenkeel::planner
