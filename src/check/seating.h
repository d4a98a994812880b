#pragma once

#include <functional>
#include <set>
#include <string>

#include "model/planning_context.h"

/// Checks a whole placement that is reached by no moves, such as a fleet for `size`.
namespace evenkeel::check {

/// Returns the first filter, limit or hard rule that the cluster breaks as it stands, or an empty text.
/// Per-node workloads are taken as given. Of the rules in `excused`, only apart rules count.
[[nodiscard]] std::string objection_to_seating(const PlanningContext& context,
                                               const std::set<RuleId>& excused,
                                               const std::function<bool(const Filter&)>& is_waived);

}  // namespace evenkeel::check
