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
  /// A placement is acceptable only if no load is below its floor. Where there is none, this is empty.
  std::vector<Amount> floor;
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
  // The distance is unsigned because AVX2 cannot shift signed 64-bit numbers. The shift rounds up, so that
  // only a load which is on target costs nothing.
  const auto distance = static_cast<std::uint64_t>(std::max<Amount>(outside, 0));
  const std::int64_t cost =
      static_cast<std::int64_t>((distance + (std::uint64_t{1} << shift) - 1) >> shift) * weight;
  if constexpr (!kSquared) return cost;
  // The root fits 32 bits, in which one instruction squares it.
  const auto root =
      static_cast<std::uint32_t>(static_cast<std::uint64_t>(std::min(cost, 64 * kWholeBin) + 63) >> 6);
  return static_cast<std::int64_t>(std::uint64_t{root} * root);
}

}  // namespace evenkeel::search
