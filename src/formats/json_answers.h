#pragma once

#include <string>

#include "model/planning_context.h"
#include "model/questions/answers.h"

/// `-o json` for the commands `fit` and `size`.
namespace evenkeel::formats {

[[nodiscard]] std::string fit_json(const PlanningContext& context, const Headroom& headroom);
[[nodiscard]] std::string size_json(const PlanningContext& context, const FleetAnswer& fleet);

}  // namespace evenkeel::formats
