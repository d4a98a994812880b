#include <set>

#include "model/planning_context.h"
#include "planner/planner.h"
#include "platforms/simulated/simulated.h"
#include "support/cluster_builder.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

Policy to_the_brim(Goal goal, std::int64_t max_moves = 10'000) {
  Policy policy{.goal = goal};
  policy.max_load = kFull;
  policy.max_moves = max_moves;
  return policy;
}

std::int64_t nodes_used_by(const Planned& planned, const Policy& policy) {
  return count_in_use(PlanningContext(planned.cluster, policy),
                      positions_after(planned.cluster, planned.plan));
}

void expect_empty_second_plan(const Planned& planned, const Policy& policy) {
  Cluster after = planned.cluster;
  simulated::enact(planned.plan, after);
  EXPECT_THAT(planner::make_plan(PlanningContext(after, policy)).actions, IsEmpty());
}

/// Four nodes are scarce, and each has 60 free beside a workload that could run anywhere. Clearing two is
/// enough.
ClusterBuilder scarce_nodes() {
  ClusterBuilder cluster("abcdefgh");
  cluster.app("free", "abcd", 40)
      .app("large", "....", 55)
      .only_on("abcd")
      .app("small", "......", 15)
      .only_on("abcd");
  return cluster;
}

TEST(ManyWaiting, AreSeatedTogetherInTheFewestMoves) {
  const Policy policy = to_the_brim(Goal::kMend);
  const Planned planned(scarce_nodes(), policy);
  EXPECT_THAT(planned.moves(), SizeIs(2));
  EXPECT_THAT(planned.plan.findings, IsEmpty());
  expect_empty_second_plan(planned, policy);
}

TEST(ManyWaiting, NeedNoMoveIfTheyFitInSomeOrder) {
  ClusterBuilder cluster("abc");
  cluster.app("free", "ab", 1).app("x", "..", 44).only_on("ab").app("y", "..", 30).only_on("ab");
  cluster.app("z", "..", 25).only_on("ab");
  const Planned planned(cluster, to_the_brim(Goal::kMend));
  EXPECT_THAT(planned.moves(), IsEmpty());
  EXPECT_THAT(planned.plan.findings, IsEmpty());
}

TEST(ManyWaiting, NeverTakeTheRoomOfAHigherPriority) {
  ClusterBuilder cluster("ab");
  cluster.app("free", "a", 50).app("urgent", ".", 90).only_on("a").with([](Profile& own) {
    own.priority = 9;
  });
  cluster.app("batch", ".....", 20).only_on("a");
  const Planned planned(cluster, to_the_brim(Goal::kMend));
  EXPECT_THAT(planned.findings(), Not(HasSubstr("urgent")));
  EXPECT_THAT(planned.findings(), HasSubstr("batch"));
}

TEST(ManyWaiting, SpendTheLimitOnMovesWhereItSeatsMost) {
  ClusterBuilder cluster("abcd");
  cluster.app("big", "a", 100).app("bits", "bb", 50).app("new", "........", 25).only_on("ab");
  const Planned planned(cluster, to_the_brim(Goal::kMend, 1));
  EXPECT_THAT(planned.moves(), ElementsAre(HasSubstr("big-0 a>")));
  EXPECT_TRUE(planned.plan.cut_short);
}

TEST(PackBound, TreatsApartTheNodesThatShareNoWork) {
  ClusterBuilder cluster("abcdef");
  cluster.app("left", "abc", 35).only_on("abc").app("right", "def", 10).only_on("def");
  EXPECT_EQ(Planned(cluster, to_the_brim(Goal::kPack)).plan.fewest_nodes, 3);
}

TEST(PackBound, CountsWholeWorkloads) {
  const Planned planned(ClusterBuilder("abcdefgh").app("web", "abcdefgh", 34), to_the_brim(Goal::kPack));
  EXPECT_EQ(planned.plan.fewest_nodes, 4);
}

TEST(Pack, DoesNotCallANodeEmptyThatWaitingWorkWillFill) {
  ClusterBuilder cluster("abc");
  cluster.app("web", "abbcc", 10).app("big", ".", 100);
  const Planned planned(cluster, to_the_brim(Goal::kPack));
  std::set<NodeId> emptied;
  for (const Action& move : planned.plan.actions) {
    if (move.reason.starts_with("empties")) emptied.insert(move.from);
  }
  EXPECT_THAT(emptied, SizeIs(1));
  EXPECT_THAT(planned.moves(), SizeIs(3));
}

TEST(Pack, RepacksALargeClusterOntoItsLargeNodesAndKeepsItsRules) {
  const std::string nodes = "abcdefghijklmnopqrstuvwx";
  ClusterBuilder cluster(nodes);
  for (const char large : nodes.substr(16)) cluster.sized(large, 300);
  std::string homes;
  for (int round = 0; round < 14; ++round) homes += nodes;
  cluster.app("small", homes, 2, 1).app("wide", homes, 3, 4).app("new", "....", 20, 20);
  cluster.app("db", "abcdef", 4, 4).rule(RuleKind::kApart, "db");
  cluster.app("web", "ghijkl", 1, 1).rule(RuleKind::kSpread, "web", "012012012012012012012012");
  const Policy policy = to_the_brim(Goal::kPack);
  const Planned planned(cluster, policy);
  // The work adds up to 1,790 in each resource.
  EXPECT_EQ(planned.plan.fewest_nodes, 6);
  EXPECT_EQ(nodes_used_by(planned, policy), 6);
  EXPECT_THAT(planned.plan.findings, IsEmpty());
  expect_empty_second_plan(planned, policy);
}

}  // namespace
}  // namespace evenkeel::testing
