#pragma once

#include <vector>

#include "model/plan.h"
#include "planner/explain/fit_analysis.h"

namespace evenkeel::planner {

/// Why a plan ended where it did.
struct Ending {
  bool over_budget = false;
  bool stopped = false;
  /// More could be done, but not in the same plan.
  bool unsettled = false;
};

/// The problems that are left at the surveyed placement, which is where the plan ends.
[[nodiscard]] std::vector<Finding> findings_of(FitAnalysis& analysis, const Plan& plan, const Ending& ending);

}  // namespace evenkeel::planner
