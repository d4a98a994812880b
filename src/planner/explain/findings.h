#pragma once

#include <vector>

#include "model/plan.h"
#include "planner/explain/fit_analysis.h"

/// Writes a plan's findings: each problem that the plan leaves, with its cause and what the user can do about
/// it.
namespace evenkeel::planner {

/// Why a plan ended where it did.
struct Ending {
  bool over_budget = false;
  bool stopped = false;
  /// More could be done, but not in the same plan.
  bool unsettled = false;
};

/// Returns the problems that are left after the plan. `analysis` must be of the placement at which the plan
/// ends.
[[nodiscard]] std::vector<Finding> findings_of(FitAnalysis& analysis, const Plan& plan, const Ending& ending);

}  // namespace evenkeel::planner
