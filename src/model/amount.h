#pragma once

#include <compare>
#include <cstdint>

#include "model/ids.h"

/// Quantities of resources.
namespace evenkeel {

/// An amount is in thousandths of a core, in bytes, or a plain count.
using Amount = std::int64_t;

/// No amount is larger, so that sums over a whole node cannot overflow.
inline constexpr Amount kLargestAmount = Amount{1} << 52;

struct Request {
  ResourceId resource{};
  Amount amount = 0;

  auto operator<=>(const Request&) const = default;
};

}  // namespace evenkeel
