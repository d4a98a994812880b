#pragma once

#include <string>

#include "model/insight.h"
#include "model/plan.h"
#include "model/scope.h"

/// What `-o json` prints. Fields may be added; none is ever renamed or removed.
namespace evenkeel::formats {

inline constexpr std::string_view kPlanFormat = "evenkeel.plan/1";

[[nodiscard]] std::string plan_json(const Scope& scope, const Plan& plan);
[[nodiscard]] std::string status_json(const Scope& scope, const Status& status);
[[nodiscard]] std::string explanation_json(const Cluster& cluster, const Explanation& explanation);
/// Each problem with its wave, which is zero for one that belongs to no wave.
[[nodiscard]] std::string verdict_json(const std::vector<std::pair<std::int32_t, std::string>>& problems);

}  // namespace evenkeel::formats
