#include <cstdlib>
#include <map>

#include "check/checker.h"
#include "execution/admission.h"
#include "formats/json_output.h"
#include "formats/plan_file.h"
#include "model/names.h"
#include "planner/planner.h"
#include "platforms/simulated/simulated.h"
#include "support/configured_case.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

Cluster under_house_rules(Cluster cluster, const Policy& policy) {
  impose(policy.house, cluster);
  return cluster;
}

void expect_legal(const PlanningContext& context, const Plan& plan) {
  for (const check::Violation& violation : check::check_plan(context, plan))
    ADD_FAILURE() << violation.message;
}

/// Carries the plan out as the executor would, with a fresh observation for each wave.
void expect_each_wave_admitted(Cluster observed, const Policy& policy, const Plan& plan) {
  for (std::int32_t number = 1; number <= plan.waves(); ++number) {
    Plan wave{.actions = plan.actions};
    std::erase_if(wave.actions, [&](const Action& action) { return action.wave != number; });
    const Cluster now = under_house_rules(observed, policy);
    const PlanningContext context(now, policy);
    // A woken node can change what a rule allows, such as by ending its crowding. A run then plans again.
    const auto found = check::check_wave(context, wave);
    const auto is_of_a_rule = [](const check::Violation& own) {
      return own.offence == check::Offence::kRule;
    };
    if (number > 1 && plan.count(ActionKind::kPowerOn) > 0 && !found.empty() &&
        std::ranges::all_of(found, is_of_a_rule))
      return;
    EXPECT_EQ(execution::admit(context, execution::tasks_of(context, wave)).objection, "") << number;
    simulated::enact(wave, observed);
  }
}

/// Each move that says it passes `--max-load` must need to, and the finding alone must do as well.
void expect_claims_needed(const PlanningContext& context, Plan plan) {
  const auto claims = std::ranges::count_if(plan.actions, &Action::passes_max_load);
  if (claims == 0) return;
  for (Action& action : plan.actions) action.passes_max_load = false;
  EXPECT_EQ(std::ranges::count(check::check_plan(context, plan), check::Offence::kMaxLoad,
                               &check::Violation::offence),
            claims);
  io::ByteSource older = io::ByteSource::of_text("plan.json", formats::plan_json(context, plan));
  expect_legal(context, resolve(context.cluster(), formats::read_plan(older, {}).steps).plan);
}

TEST(EveryConfiguredPlan, PassesTheCheckerAsAWholeAndWaveByWave) {
  const std::uint64_t count = std::getenv("EVENKEEL_FULL_TESTS") != nullptr ? 6000 : 300;
  std::map<std::string_view, int> seen;
  for (std::uint64_t seed = 1; seed <= count && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const ConfiguredCase made = configured_case(seed);
    const Policy& policy = made.given.policy;
    const Cluster cluster = under_house_rules(made.observed, policy);
    const PlanningContext context(cluster, policy);
    const Plan plan = planner::make_plan(context);
    expect_legal(context, plan);
    expect_each_wave_admitted(made.observed, policy, plan);
    expect_claims_needed(context, plan);

    for (const Action& action : plan.actions) {
      ++seen[name_of(action.kind)];
      seen["overload"] += action.passes_max_load ? 1 : 0;
      seen["move under house rules"] +=
          action.kind == ActionKind::kMove && !policy.house.rules.empty() ? 1 : 0;
      seen["move under a policy"] += action.kind == ActionKind::kMove && made.descheduling ? 1 : 0;
    }
  }
  // No plan has a start.
  EXPECT_THAT(seen, SizeIs(names(ActionKind{}).size() - 1 + 3));
  for (const auto& [what, times] : seen) EXPECT_GE(times, 10) << what;
}

}  // namespace
}  // namespace evenkeel::testing
