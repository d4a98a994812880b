#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/plan.h"

namespace evenkeel {

/// An action by name, so that it outlives the observation on which it was planned.
struct Step {
  std::int32_t wave = 1;
  ActionKind kind = ActionKind::kMove;
  /// The next two are for moves and evictions.
  std::string workload;
  std::string from;
  /// For kGrow, the pool.
  std::string node;
  std::string reason;
  bool spare = false;
  std::int64_t count = 0;
  bool passes_max_load = false;

  bool operator==(const Step&) const = default;
};

/// Each with its wave, which is zero for one that belongs to no wave.
using Problems = std::vector<std::pair<std::int32_t, std::string>>;

struct Resolved {
  /// The steps whose names are all known.
  Plan plan;
  /// One for each name that the cluster lacks.
  Problems problems;
};

[[nodiscard]] Step step_of(const Cluster& cluster, const Action& action);
[[nodiscard]] Resolved resolve(const Cluster& cluster, const std::vector<Step>& steps);
/// "shop/web-1 a → b" or "close a".
[[nodiscard]] std::string describe(const Step& step);

}  // namespace evenkeel
