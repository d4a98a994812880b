#include "state/move_log.h"

#include <gmock/gmock.h>

#include "model/planning_context.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

using ::testing::HasSubstr;

class MoveLimits : public ::testing::Test {
 protected:
  void move(const std::string& workload, const std::string& from, bool for_drain,
            const std::string& successor = "") {
    state::MoveLog log(store, now);
    log.add_move({.workload = workload, .from = from}, successor, for_drain, now);
    log.save();
  }

  void fail() {
    state::MoveLog log(store, now);
    log.add_failure("web-0", now);
    log.save();
  }

  /// What keeps web-0 on a.
  std::string hold(const Policy& policy = {}) {
    Cluster cluster = ClusterBuilder("ab").app("web", "a", 10).build();
    state::MoveLog(store, now).hold(cluster);
    return describe(PlanningContext(cluster, policy).holds(WorkloadId{0}, NodeId{0}));
  }

  state::MemoryStore store;
  std::int64_t now = 1'000'000;
  Policy draining{.drain = {"a"}};
};

TEST_F(MoveLimits, ADrainGivesUpOnAWorkloadThatComesBackUnderAnyNameUntilTheDrainEnds) {
  move("first", "a", true, "second");
  move("second", "a", true, "web-0");
  now += 200'000;
  EXPECT_THAT(hold(draining), HasSubstr("bringing it back"));
  state::MoveLog log(store, now);
  log.end_drains([](const std::string& node) { return node == "a"; });
  log.save();
  EXPECT_EQ(hold(draining), "");
}

TEST_F(MoveLimits, ThreeReturnsHoldAWorkloadForADayButNotAgainstADrain) {
  move("web-0", "a", false);
  move("web-0", "a", false);
  EXPECT_EQ(hold(), "");
  move("web-0", "a", false);
  EXPECT_THAT(hold(), HasSubstr("back after 3 moves"));
  EXPECT_EQ(hold(draining), "");
  now += 86'400;
  EXPECT_EQ(hold(), "");
}

TEST_F(MoveLimits, NothingLiftsTheLimitOnADaysMoves) {
  for (int count = 0; count < 12; ++count) {
    EXPECT_EQ(hold(draining), "");
    move("web-0", "n" + std::to_string(count), true);
  }
  EXPECT_THAT(hold(draining), HasSubstr("12 times"));
}

TEST_F(MoveLimits, TheWaitAfterAFailureGrowsToADayAndAMoveResetsIt) {
  for (const std::int64_t wait : {600, 2400, 9600, 38'400, 86'400, 86'400}) {
    fail();
    now += wait - 1;
    EXPECT_THAT(hold(draining), HasSubstr("set aside"));
    ++now;
    EXPECT_EQ(hold(), "");
  }
  move("web-0", "b", false);
  fail();
  EXPECT_THAT(hold(), HasSubstr("10 min"));
}

TEST_F(MoveLimits, AFullLogKeepsThoseNearestToALimit) {
  move("web-0", "a", true);
  move("web-0", "a", true);
  state::MoveLog log(store, ++now);
  for (int count = 0; count < 2000; ++count)
    log.add_move({.workload = std::to_string(count), .from = "b"}, "", true, now);
  log.save();
  EXPECT_EQ(store.read("moves").size(), 500);
  EXPECT_THAT(hold(draining), HasSubstr("bringing it back"));
}

}  // namespace
}  // namespace evenkeel::testing
