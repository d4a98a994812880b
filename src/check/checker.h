#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/plan.h"
#include "model/planning_context.h"

/// A slow, obvious replay of a plan. It shares no logic with the search, so that a fault in one is
/// caught by the other.
namespace evenkeel::check {

enum class Offence : std::uint8_t {
  kOrder,
  kNotThere,
  kMovedTwice,
  kProtected,
  kClosed,
  kOtherPool,
  kFilter,
  kCapacity,
  kRule,
  kBudget,
  kWorse,
};

struct Violation {
  Offence offence = Offence::kOrder;
  /// Zero for what is wrong at the end.
  std::int32_t wave = 0;
  std::string message;
};

/// Empty if every step is legal, in whatever order the moves of a wave finish.
[[nodiscard]] std::vector<Violation> check_plan(const PlanningContext& context, const Plan& plan);

}  // namespace evenkeel::check
