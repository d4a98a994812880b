#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/weekly.h"
#include "io/yaml/yaml_tree.h"
#include "model/power.h"
#include "power/settings.h"

namespace evenkeel::cli {

/// The key `pools` of a configuration file.
struct Pools {
  /// While it lasts, what it sets replaces the pool's own.
  struct Schedule {
    std::size_t pool = 0;
    io::Weekly when;
    std::vector<std::pair<std::int64_t PowerPool::*, std::int64_t>> changes;
  };

  std::vector<PowerPool> pools;
  std::vector<Schedule> schedules;
  power::Gear gear;

  [[nodiscard]] std::vector<PowerPool> at(std::int64_t unix_seconds) const;
  /// Drops every driver, hook and command, so that a trial cannot reach a real machine.
  void disarm();
};

/// Throws InputError or PolicyError with the line.
[[nodiscard]] Pools read_pools(const io::Yaml& list);
[[nodiscard]] std::vector<std::string> pool_keys();

}  // namespace evenkeel::cli
