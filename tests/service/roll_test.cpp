#include "service/roll.h"

#include <gmock/gmock.h>

#include "platforms/simulated/simulated.h"
#include "service/round.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

/// Moves go through, and whoever then asks learns that another run has taken over.
struct FadingActuator final : platform::Actuator {
  explicit FadingActuator(platform::Platform& platform) : inner(platform.acquire()) {}

  std::unique_ptr<platform::Operation> begin(const Step& step) override { return inner->begin(step); }
  void require() override { throw LockLost("another run has taken over."); }

  std::unique_ptr<platform::Actuator> inner;
};

TEST(Roll, RunsNoCommandOnceAnotherRunHasTakenOver) {
  simulated::Simulation world(ClusterBuilder("ab").app("web", "a", 10).build());
  FadingActuator actuator(world);
  state::Journal journal;
  io::ManualClock clock;
  std::string said;
  service::Roll roll(
      {world, actuator, journal, clock, {}, [&](const std::string& line) { said += line; }}, {},
      {.command = {"true"}}, [](const PlanningContext& context) { return service::checked_plan(context); },
      platform::Host().interrupted);
  const RollReport report = roll.run();
  EXPECT_EQ(report.moves, 1);
  EXPECT_THAT(report.shortfall, ::testing::HasSubstr("taken over"));
  EXPECT_THAT(said, ::testing::Not(::testing::HasSubstr("Running")));
}

}  // namespace
}  // namespace evenkeel::testing
