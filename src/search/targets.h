#pragma once

#include <algorithm>
#include <vector>

#include "search/problem.h"

/// What a search aims at: hard caps and soft low and high marks on the load of each bin. The same strategies
/// serve different goals by being given different targets.
namespace evenkeel::search {

/// The load cost of one bin that is off target by its whole size.
inline constexpr std::int64_t kWholeBin = std::int64_t{1} << 24;

/// The targets of one dimension. Each vector has one entry for each bin.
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
  /// These say whether caps, weights and low marks are in use, so that scans can skip the rest.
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

/// Returns the cost of a load that is `over` above its high mark or `under` below its low one.
template <bool kSquared>
[[nodiscard]] inline std::int64_t distance_cost(Amount over, Amount under, std::int64_t weight, int shift) {
  const Amount outside = std::max(over, under);
  const Amount distance = std::max<Amount>(outside, 0);
  // The shift rounds up, so that only a load which is on target costs nothing.
  const std::int64_t cost = -(-distance >> shift) * weight;
  if constexpr (!kSquared) return cost;
  const std::int64_t root = (std::min(cost, 64 * kWholeBin) + 63) >> 6;
  return root * root;
}

}  // namespace evenkeel::search
