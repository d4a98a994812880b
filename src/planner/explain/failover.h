#pragma once

#include "model/insight.h"
#include "planner/problem/problem_mapping.h"
#include "search/placement.h"

/// Says which workloads the failures of `--survive` would leave down, and why.
namespace evenkeel::planner {

/// Judges the placement as it is, and leaves it so.
[[nodiscard]] FailoverReport report_failover(const ProblemMapping& mapping, search::Placement& placement);

}  // namespace evenkeel::planner
