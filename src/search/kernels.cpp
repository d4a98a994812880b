#include "search/kernels.h"

#include "search/targets.h"

// Sanitized builds get no clones, because the clones' resolver runs before a sanitizer has set itself up.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define EVENKEEL_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define EVENKEEL_VECTORISED
#endif

namespace evenkeel::search {
namespace {

template <bool kSquared>
[[gnu::always_inline]] inline void add_bin_costs(Column bins, Amount demand, std::int64_t* __restrict costs) {
  for (std::size_t i = 0; i < bins.size; ++i) {
    const Amount load = bins.load[i] + demand;
    costs[i] += distance_cost<kSquared>(load - bins.high[i], bins.low[i] - load, bins.weight[i], bins.shift);
  }
}

template <bool kSquared>
[[gnu::always_inline]] inline void add_demand_costs(Cell bin, const Amount* demands, Column shape,
                                                    std::int64_t* __restrict costs) {
  for (std::size_t i = 0; i < shape.size; ++i) {
    const Amount load = bin.load + demands[i];
    costs[i] += distance_cost<kSquared>(load - bin.high, bin.low - load, bin.weight, shape.shift);
  }
}

}  // namespace

EVENKEEL_VECTORISED void block_full(const Column& bins, Amount demand, std::int64_t* __restrict costs) {
  const Column copy = bins;
  for (std::size_t i = 0; i < copy.size; ++i)
    costs[i] = copy.load[i] + demand > copy.cap[i] ? kBlocked : costs[i];
}

EVENKEEL_VECTORISED void add_costs(const Column& bins, Amount demand, std::int64_t* costs) {
  if (bins.squared) {
    add_bin_costs<true>(bins, demand, costs);
  } else {
    add_bin_costs<false>(bins, demand, costs);
  }
}

EVENKEEL_VECTORISED void block_large(const Cell& bin, const Amount* demands, std::size_t size,
                                     std::int64_t* __restrict costs) {
  // An item that needs none of a dimension fits even where that dimension is overfull.
  const Amount room = std::max<Amount>(0, bin.cap - bin.load);
  for (std::size_t i = 0; i < size; ++i) costs[i] = demands[i] > room ? kBlocked : costs[i];
}

EVENKEEL_VECTORISED void add_costs(const Cell& bin, const Amount* demands, const Column& shape,
                                   std::int64_t* costs) {
  if (shape.squared) {
    add_demand_costs<true>(bin, demands, shape, costs);
  } else {
    add_demand_costs<false>(bin, demands, shape, costs);
  }
}

EVENKEEL_VECTORISED std::int64_t lowest(const std::int64_t* costs, std::size_t size) {
  std::int64_t found = kBlocked;
  for (std::size_t i = 0; i < size; ++i) found = costs[i] < found ? costs[i] : found;
  return found;
}

}  // namespace evenkeel::search
