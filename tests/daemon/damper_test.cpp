#include "daemon/damper.h"

#include <gmock/gmock.h>

#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

using daemon::Damper;
using daemon::Damping;

Policy restrained(Damper& damper, Amount spread, double now) {
  const Cluster cluster = ClusterBuilder("ab").app("web", "a", spread).build();
  std::string held;
  return damper.restrain({}, Scope(cluster, {}), now, held);
}

bool balances(Damper& damper, Amount spread, double now) {
  return restrained(damper, spread, now).goal != Goal::kMend;
}

TEST(Damper, StartsAboveTheGapOnceThatHasLastedAndEndsAtTheThreshold) {
  Damper damper;
  EXPECT_FALSE(balances(damper, 15, 0));
  EXPECT_FALSE(balances(damper, 15, 1000));
  EXPECT_FALSE(balances(damper, 16, 2000));
  EXPECT_FALSE(balances(damper, 12, 2200));
  EXPECT_FALSE(balances(damper, 16, 2400));
  EXPECT_TRUE(balances(damper, 16, 2700));
  EXPECT_TRUE(balances(damper, 11, 2800));
  EXPECT_FALSE(balances(damper, 10, 2900));
  EXPECT_FALSE(balances(damper, 11, 3000));
}

TEST(Damper, SpendsAnHoursMovesOnlyOnce) {
  Damper damper;
  damper.count_moves(50, 0);
  EXPECT_EQ(restrained(damper, 0, 3599).max_moves, 10);
  EXPECT_EQ(restrained(damper, 0, 3600).max_moves, Policy{}.max_moves);
}

TEST(Damper, CountsTheMovesOfAnEarlierProcessButNotItsOwnTwice) {
  Damper damper;
  const History history{{{"old", 1000}, {"a", 2000}, {"b", 3000}}};
  damper.count_moves(45, 0);
  damper.recall_moves(history, 5000);
  damper.recall_moves(history, 5000);
  damper.count_moves(50, 5000);
  damper.recall_moves(history, 5000);
  EXPECT_EQ(restrained(damper, 0, 5000).max_moves, 8);
  EXPECT_EQ(restrained(damper, 0, 5600).max_moves, 9);
}

Amount smoothed(Damper& damper, Amount cpu) {
  Cluster cluster = ClusterBuilder("a").app("web", "a", 1).build();
  auto& measured = cluster.workloads[WorkloadId{0}].measured = Reading{cpu, 0};
  damper.smooth(Damping{.smoothing = 0.25}, cluster);
  return measured.value_or(Reading{}).front();
}

TEST(Damper, WeighsEachRoundOnceHoweverOftenItIsSmoothed) {
  Damper damper;
  EXPECT_EQ(smoothed(damper, 100), 100);
  damper.next_round();
  EXPECT_EQ(smoothed(damper, 1100), 600);
  EXPECT_EQ(smoothed(damper, 1100), 600);
}

TEST(Damper, GivesAStartUpsPeakNoMoreWeightThanTheReadingsAfterIt) {
  Damper damper;
  std::vector<Amount> averages;
  for (const Amount cpu : {4800, 0, 0, 0, 0, 0}) {
    damper.next_round();
    averages.push_back(smoothed(damper, cpu));
  }
  EXPECT_THAT(averages, ::testing::ElementsAre(4800, 2400, 1600, 1200, 900, 675));
}

}  // namespace
}  // namespace evenkeel::testing
