#include "search/targets.h"

#include <bit>

namespace evenkeel::search {

void Dimension::weigh_by_size(const std::vector<Amount>& sizes, Amount largest) {
  // This leaves ten bits for the weight of the largest bin.
  constexpr int kDistanceBits = 14;
  __extension__ using Product = __int128;
  shift = std::max(0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largest))) - kDistanceBits);
  for (std::size_t bin = 0; bin < sizes.size(); ++bin) {
    const Product exact = (Product{kWholeBin} << shift) / std::max<Amount>(1, sizes[bin]);
    weight[bin] = static_cast<std::int64_t>(std::clamp<Product>(exact, 1, kWholeBin));
  }
  penalised = true;
}

}  // namespace evenkeel::search
