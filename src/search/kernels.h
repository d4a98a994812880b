#pragma once

#include <cstddef>
#include <cstdint>

#include "search/problem.h"

/// The loops that take most of a search's time. Each handles one dimension for many candidates, and
/// is compiled for several instruction sets, of which the best is chosen when the program starts.
namespace evenkeel::search {

/// Marks a candidate that does not fit. Costs added to it later leave it far above any real cost.
inline constexpr std::int64_t kBlocked = std::int64_t{1} << 61;
[[nodiscard]] inline bool is_blocked(std::int64_t cost) { return cost >= kBlocked / 2; }

/// One dimension of many bins.
struct Column {
  const Amount* load = nullptr;
  const Amount* cap = nullptr;
  const Amount* low = nullptr;
  const Amount* high = nullptr;
  const std::int64_t* weight = nullptr;
  std::size_t size = 0;
  int shift = 0;
  bool squared = false;
};

/// One dimension of one bin.
struct Cell {
  Amount load = 0;
  Amount cap = 0;
  Amount low = 0;
  Amount high = 0;
  std::int64_t weight = 0;
};

/// Blocks each bin that has no room for `demand`.
void block_full(const Column& bins, Amount demand, std::int64_t* costs);
/// Adds what each bin would cost with `demand` more.
void add_costs(const Column& bins, Amount demand, std::int64_t* costs);
/// Blocks each of `demands` for which `bin` has no room.
void block_large(const Cell& bin, const Amount* demands, std::size_t size, std::int64_t* costs);
/// Adds what `bin` would cost with each of `demands` more. `shape` gives the count, shift and squaring.
void add_costs(const Cell& bin, const Amount* demands, const Column& shape, std::int64_t* costs);
[[nodiscard]] std::int64_t lowest(const std::int64_t* costs, std::size_t size);

}  // namespace evenkeel::search
