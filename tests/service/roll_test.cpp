#include "service/roll.h"

#include <gmock/gmock.h>

#include "platforms/simulated/simulated.h"
#include "service/checked_plan.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

/// Moves go through, and whoever then asks learns that another run has taken over.
struct FadingActuator final : platform::Actuator {
  explicit FadingActuator(std::unique_ptr<platform::Actuator> own) : inner(std::move(own)) {}

  std::unique_ptr<platform::Operation> begin(const Step& step) override { return inner->begin(step); }
  void require() override { throw LockLost("another run has taken over."); }

  std::unique_ptr<platform::Actuator> inner;
};

struct Contested final : simulated::Simulation {
  using Simulation::Simulation;

  std::unique_ptr<platform::Actuator> acquire() override {
    return std::make_unique<FadingActuator>(Simulation::acquire());
  }
};

TEST(Roll, RunsNoCommandOnceAnotherRunHasTakenOver) {
  std::string said;
  service::Connection connection{
      std::make_unique<Contested>(ClusterBuilder("ab").app("web", "a", 10).build()),
      {.host = {[&](const std::string& line) { said += line; }}}};
  service::Execution execution(connection);
  service::Roll roll(execution, {}, {.command = {"true"}},
                     [](const PlanningContext& context) { return service::checked_plan(context); });
  const RollReport report = roll.run(service::Approver::kCommandLine);
  EXPECT_EQ(report.moves, 1);
  EXPECT_THAT(report.shortfall, ::testing::HasSubstr("taken over"));
  EXPECT_THAT(said, ::testing::Not(::testing::HasSubstr("Running")));
}

}  // namespace
}  // namespace evenkeel::testing
