#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "config/catalogue.h"
#include "io/weekly.h"
#include "model/power.h"
#include "power/settings.h"

/// The key `pools` of a configuration file: which nodes are closed, stopped and woken with demand, within
/// which limits, and through which drivers.
namespace evenkeel::power {

/// The pattern of a pool that holds no node. No name matches it.
inline constexpr std::string_view kNoNode;

struct Pools {
  /// While a schedule lasts, its numbers replace those of its pool.
  struct Schedule {
    std::size_t pool = 0;
    io::Weekly when;
    std::vector<std::pair<std::int64_t PowerPool::*, std::int64_t>> changes;
  };

  std::vector<PowerPool> pools;
  std::vector<Schedule> schedules;
  DriversByPool drivers;

  /// The pools with the schedules applied that hold at this time.
  [[nodiscard]] std::vector<PowerPool> at(std::int64_t unix_seconds) const;
  /// Drops every driver, hook and command, so that a trial cannot reach a real machine.
  void drop_drivers();
};

/// The section stores into `pools`, which must outlive it.
[[nodiscard]] config::Section pools_section(Pools& pools);

}  // namespace evenkeel::power
