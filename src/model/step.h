#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/plan.h"

/// Steps are actions by name rather than by id. Saved plans, the executor and the journal use them, since
/// each of those outlives an observation.
namespace evenkeel {

/// An action by name, so that it outlives the observation on which it was planned.
struct Step {
  std::int32_t wave = 1;
  ActionKind kind = ActionKind::kMove;
  /// The next two are for moves and evictions.
  std::string workload;
  std::string from;
  /// A move's destination, the node acted on, or the pool that grows.
  std::string node;
  std::string reason;
  bool spare = false;
  std::int64_t count = 0;
  bool passes_max_load = false;

  bool operator==(const Step&) const = default;
};

/// Each problem comes with its wave, which is zero for one that belongs to no wave.
using Problems = std::vector<std::pair<std::int32_t, std::string>>;

struct Resolved {
  /// The steps whose names are all known.
  Plan plan;
  /// There is one problem for each name that the cluster lacks.
  Problems problems;
};

[[nodiscard]] Step step_of(const Cluster& cluster, const Action& action);
/// Looks up the steps' names in the cluster. Whether the steps are legal is for the checker to say.
[[nodiscard]] Resolved resolve(const Cluster& cluster, const std::vector<Step>& steps);
/// The step as a message gives it: "shop/web-1 a → b" or "close a".
[[nodiscard]] std::string describe(const Step& step);

}  // namespace evenkeel
