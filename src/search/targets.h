#pragma once

#include <algorithm>
#include <vector>

#include "search/problem.h"

namespace evenkeel::search {

/// The load cost of one bin that is off target by its whole size.
inline constexpr std::int64_t kWholeBin = std::int64_t{1} << 24;

/// What is asked of one dimension. Each vector is by bin.
struct Dimension {
  explicit Dimension(std::size_t bins)
      : cap(bins, kUnlimited), low(bins, -kUnlimited), high(bins, kUnlimited), weight(bins, 0) {}

  /// Sets `shift` and `weight` so that distances count as shares of each bin's size. No load or
  /// demand may be far above `largest`.
  void weigh_by_size(const std::vector<Amount>& sizes, Amount largest);

  /// An item that needs this dimension arrives only if the load stays within the cap.
  std::vector<Amount> cap;
  /// A load outside low..high costs its distance, shifted right and then weighted.
  std::vector<Amount> low;
  std::vector<Amount> high;
  std::vector<std::int64_t> weight;
  int shift = 0;
  /// Which of the above are in use, so that scans can skip the rest.
  bool capped = false;
  bool penalised = false;
  bool floored = false;
};

struct Targets {
  std::vector<Dimension> dimensions;
  /// Distances are squared, which favours many small ones over one large.
  bool squared = false;
  /// Load only breaks ties between equally short and equally cheap plans.
  bool moves_first = false;
  /// Items keep to the bins that they favour.
  bool only_favoured = false;
};

/// The cost of a load that is `over` above its high mark or `under` below its low one.
template <bool kSquared>
[[nodiscard]] inline std::int64_t distance_cost(Amount over, Amount under, std::int64_t weight, int shift) {
  const Amount outside = std::max(over, under);
  const Amount distance = std::max<Amount>(outside, 0);
  // Rounding up keeps "costs nothing" exact.
  const std::int64_t cost = -(-distance >> shift) * weight;
  if constexpr (!kSquared) return cost;
  const std::int64_t root = (std::min(cost, 64 * kWholeBin) + 63) >> 6;
  return root * root;
}

}  // namespace evenkeel::search
