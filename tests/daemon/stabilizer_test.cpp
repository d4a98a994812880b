#include "daemon/stabilizer.h"

#include <gmock/gmock.h>

#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

using daemon::Damping;
using daemon::Stabilizer;

Policy restrained(Stabilizer& stabilizer, Amount spread, double now) {
  const Cluster cluster = ClusterBuilder("ab").app("web", "a", spread).build();
  std::string held;
  return stabilizer.restrain({}, PlanningContext(cluster, {}), now, held);
}

bool balances(Stabilizer& stabilizer, Amount spread, double now) {
  return restrained(stabilizer, spread, now).goal != Goal::kMend;
}

TEST(Stabilizer, StartsAboveTheGapOnceThatHasLastedAndEndsAtTheThreshold) {
  Stabilizer stabilizer;
  EXPECT_FALSE(balances(stabilizer, 15, 0));
  EXPECT_FALSE(balances(stabilizer, 15, 1000));
  EXPECT_FALSE(balances(stabilizer, 16, 2000));
  EXPECT_FALSE(balances(stabilizer, 12, 2200));
  EXPECT_FALSE(balances(stabilizer, 16, 2400));
  EXPECT_TRUE(balances(stabilizer, 16, 2700));
  EXPECT_TRUE(balances(stabilizer, 11, 2800));
  EXPECT_FALSE(balances(stabilizer, 10, 2900));
  EXPECT_FALSE(balances(stabilizer, 11, 3000));
}

TEST(Stabilizer, WaitsForNothingWhereWorkCannotMove) {
  Cluster cluster = ClusterBuilder("ab").app("job", "a", 60).build();
  for (const bool work_moves : {true, false}) {
    cluster.work_moves = work_moves;
    std::string held;
    const Policy policy = Stabilizer().restrain({}, PlanningContext(cluster, {}), 0, held);
    EXPECT_EQ(policy.balance_waits.empty(), !work_moves);
  }
}

TEST(Stabilizer, SpendsAnHoursMovesOnlyOnce) {
  Stabilizer stabilizer;
  stabilizer.count_moves(50, 0);
  EXPECT_EQ(restrained(stabilizer, 0, 3599).max_moves, 10);
  EXPECT_EQ(restrained(stabilizer, 0, 3600).max_moves, Policy{}.max_moves);
}

TEST(Stabilizer, CountsTheMovesOfAnEarlierProcessButNotItsOwnTwice) {
  Stabilizer stabilizer;
  const History history{{{"old", 1000}, {"a", 2000}, {"b", 3000}}};
  stabilizer.count_moves(45, 0);
  stabilizer.recall_moves(history, 5000);
  stabilizer.recall_moves(history, 5000);
  stabilizer.count_moves(50, 5000);
  stabilizer.recall_moves(history, 5000);
  EXPECT_EQ(restrained(stabilizer, 0, 5000).max_moves, 8);
  EXPECT_EQ(restrained(stabilizer, 0, 5600).max_moves, 9);
}

Amount smoothed(Stabilizer& stabilizer, Amount cpu) {
  Cluster cluster = ClusterBuilder("a").app("web", "a", 1).build();
  auto& measured = cluster.workloads[WorkloadId{0}].measured = Reading{cpu, 0};
  stabilizer.smooth(Damping{.smoothing = 0.25}, cluster);
  return measured.value_or(Reading{}).front();
}

TEST(Stabilizer, WeighsEachRoundOnceHoweverOftenItIsSmoothed) {
  Stabilizer stabilizer;
  EXPECT_EQ(smoothed(stabilizer, 100), 100);
  stabilizer.next_round();
  EXPECT_EQ(smoothed(stabilizer, 1100), 600);
  EXPECT_EQ(smoothed(stabilizer, 1100), 600);
}

TEST(Stabilizer, GivesAStartUpsPeakNoMoreWeightThanTheReadingsAfterIt) {
  Stabilizer stabilizer;
  std::vector<Amount> averages;
  for (const Amount cpu : {4800, 0, 0, 0, 0, 0}) {
    stabilizer.next_round();
    averages.push_back(smoothed(stabilizer, cpu));
  }
  EXPECT_THAT(averages, ::testing::ElementsAre(4800, 2400, 1600, 1200, 900, 675));
}

}  // namespace
}  // namespace evenkeel::testing
