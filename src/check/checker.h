#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/plan.h"
#include "model/planning_context.h"

/// The checker is a slow, obvious replay of a plan against a cluster. It holds fresh, saved and hand-written
/// plans to what the planner promises, and shares no logic with the search, so that a fault in one is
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
  /// A rule ends more broken than it began.
  kWorse,
  kMaxLoad,
  /// A size, a floor or a timer of a power pool is not kept.
  kPoolLimit,
  /// The plan takes away room that the work of a failed node would need.
  kSurvival,
};

struct Violation {
  Offence offence = Offence::kOrder;
  /// The wave at fault, or zero for the plan as a whole.
  std::int32_t wave = 0;
  std::string message;
};

/// How much of a plan is being judged.
enum class Coverage : std::uint8_t { kWholePlan, kOneWave };

/// Returns nothing if every step is legal, in whatever order the moves of a wave finish. The limits on loads
/// and pools are judged only once the steps themselves are possible.
[[nodiscard]] std::vector<Violation> check_plan(const PlanningContext& context, const Plan& plan);

/// Judges one wave, of a plan that has passed check_plan(), against the cluster as it is now. It leaves out
/// what only the whole plan can show, such as how a rule ends or why a move may pass `--max-load`.
[[nodiscard]] std::vector<Violation> check_wave(const PlanningContext& context, const Plan& wave);

}  // namespace evenkeel::check
