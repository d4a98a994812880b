#include "power/script.h"

#include <gtest/gtest.h>

namespace evenkeel::testing {
namespace {

/// A boot of an hour, and then a step of the platform's that never ends.
struct SlowBootThenStuck final : power::Script {
  SlowBootThenStuck() {
    then([this] { return now() < 3600 ? Result(waiting("booting")) : std::nullopt; });
    then([this] { return delegate([] { return platform::at_once([] { return waiting("opening"); }); }); });
  }
};

TEST(PowerScript, GivesAPlatformsStepTenMinutesFromItsOwnStart) {
  SlowBootThenStuck script;
  for (const double now : {0, 3600, 4199}) EXPECT_EQ(script.poll(now).outcome, Outcome::kUnderWay) << now;
  const platform::Progress end = script.poll(4200);
  EXPECT_EQ(end.outcome, Outcome::kFailed);
  EXPECT_EQ(end.note, "still opening after 10 min");
}

}  // namespace
}  // namespace evenkeel::testing
