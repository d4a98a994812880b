#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/setting.h"
#include "model/replay.h"

/// The flags and keys of `evenkeel simulate`.
namespace evenkeel::simulation {

struct Options {
  std::vector<std::string> traces;
  /// Zero leaves it to a job log.
  std::int64_t nodes = 0;
  /// In seconds. A job log is replayed once for each.
  std::vector<double> idle_timeouts;
  bool tunes = false;
  PowerModel power_model;
  UsageModel usage_model;
  /// Empty keeps the journal in memory.
  std::string journal_dir;
};

/// The table stores into `options`, which must outlive it.
[[nodiscard]] config::Settings flags_for(Options& options);

}  // namespace evenkeel::simulation
