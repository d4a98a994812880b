#pragma once

#include <vector>

#include "planner/problem/problem_mapping.h"
#include "search/term.h"

/// Tells the items that their demands and filters describe in full from those that something more binds.
namespace evenkeel::planner {

/// Marks each item that a hard rule binds or counts, that has to leave its origin, or that could not arrive
/// there.
[[nodiscard]] std::vector<bool> ruled_items(const ProblemMapping& mapping, const search::Terms& terms);

}  // namespace evenkeel::planner
