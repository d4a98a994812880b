#pragma once

#include <cstdint>
#include <vector>

#include "model/cluster.h"
#include "model/labels.h"

/// What a cluster's nodes cost to run. Costs are reported, and no plan depends on them.
namespace evenkeel {

/// Millionths of a unit of currency. An integer makes a sum the same in any order.
enum class Money : std::int64_t {};

[[nodiscard]] constexpr Money operator+(Money left, Money right) {
  return Money{static_cast<std::int64_t>(left) + static_cast<std::int64_t>(right)};
}
[[nodiscard]] constexpr Money operator-(Money left, Money right) {
  return Money{static_cast<std::int64_t>(left) - static_cast<std::int64_t>(right)};
}

/// The hourly price of each node whose labels `nodes` selects.
struct Price {
  Selector nodes;
  Money hourly{};

  bool operator==(const Price&) const = default;
};

/// A node has the first price that selects it, and is free if none does. A last price with an empty
/// selector is therefore a default.
using PriceList = std::vector<Price>;

/// The hourly price of the nodes that must stay on while the workloads are at `positions`: those in use,
/// and those that are never switched off. A node that is off costs nothing.
[[nodiscard]] Money hourly_cost(const Cluster& cluster, const Positions& positions, const PriceList& prices);

}  // namespace evenkeel
