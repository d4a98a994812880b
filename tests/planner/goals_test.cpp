#include "search/search.h"
#include "service/checked_plan.h"
#include "support/cluster_builder.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

Policy packing() { return {.goal = Goal::kPack, .max_load = kFull}; }

TEST(Balance, UsesOneLargeMoveRatherThanSeveralSmall) {
  const Planned planned(ClusterBuilder("ab").app("big", "a", 30).app("small", "aaaaaa", 5), {});
  EXPECT_THAT(planned.moves(), ElementsAre("1 big-0 a>b"));
  EXPECT_EQ(planned.plan.fewest_moves, 1);
}

TEST(Balance, AcceptsASpreadThatEqualsTheThreshold) {
  const ClusterBuilder cluster = ClusterBuilder("ab").app("web", "aaab", 5);
  EXPECT_THAT(Planned(cluster, {}).moves(), IsEmpty());
  EXPECT_THAT(Planned(cluster, {.threshold = 10 * kPoint - 1}).moves(), SizeIs(1));
}

TEST(Balance, SwapsWhereNoSingleMoveHelps) {
  const Planned planned(ClusterBuilder("ab").app("big", "aa", 25).app("small", "bb", 15), {});
  EXPECT_THAT(planned.homes("big"), UnorderedElementsAre('a', 'b'));
  EXPECT_THAT(planned.homes("small"), UnorderedElementsAre('a', 'b'));
}

TEST(Balance, ComparesSharesNotAmounts) {
  const Planned planned(ClusterBuilder("ab").sized('b', 300).app("web", "aaaa", 20), {});
  EXPECT_THAT(planned.homes("web"), UnorderedElementsAre('a', 'b', 'b', 'b'));
}

TEST(Balance, DoesNotMirrorAnImbalance) {
  const Planned planned(ClusterBuilder("ab").app("only", "a", 50), {});
  EXPECT_THAT(planned.moves(), IsEmpty());
  EXPECT_THAT(planned.findings(), AllOf(HasSubstr("50 points"), HasSubstr("only-0")));
}

TEST(Balance, GoesOnAroundAStuckNode) {
  ClusterBuilder cluster("abc");
  cluster.app("stuck", "a", 90).guarded(ProtectionKind::kStateful).app("web", "bbbb", 10);
  const Planned planned(cluster, {});
  EXPECT_THAT(planned.homes("web"), UnorderedElementsAre('b', 'b', 'c', 'c'));
  EXPECT_THAT(planned.findings(), HasSubstr("--allow stateful"));
}

TEST(Balance, MakesNoMoveThatGainsLessThanHalfAPoint) {
  ClusterBuilder cluster("ab");
  cluster.sized('a', 1000)
      .sized('b', 1000)
      .app("stuck", "a", 800)
      .fixed()
      .app("dust", "a", 4)
      .app("grit", "a", 6);
  EXPECT_THAT(Planned(cluster, {}).moves(), ElementsAre("1 grit-0 a>b"));
}

TEST(Balance, SpendsAShortBudgetOnTheMostValuableMoves) {
  ClusterBuilder cluster("abcd");
  cluster.app("big", "aaa", 25).app("small", "aabbbbbbbbb", 5);
  const Planned planned(cluster, {.max_moves = 2});
  EXPECT_THAT(planned.homes("big"), UnorderedElementsAre('a', 'c', 'd'));
  EXPECT_TRUE(planned.plan.cut_short);
}

TEST(Balance, WaitsWhileEveryNodeIsUnderTheMinimumLoad) {
  const ClusterBuilder cluster = ClusterBuilder("ab").app("web", "aaaa", 10);
  EXPECT_THAT(Planned(cluster, {.min_load = 41 * kPoint}).moves(), IsEmpty());
  EXPECT_THAT(Planned(cluster, {.min_load = 40 * kPoint}).moves(), SizeIs(2));
}

TEST(Balance, LeavesAWorkloadOnTheNodeItPrefersWhileOthersWillDo) {
  ClusterBuilder cluster("ab");
  cluster.app("fond", "a", 20).prefers("a").app("web", "aa", 10);
  EXPECT_EQ(Planned(cluster, {}).homes("fond"), "a");
}

TEST(Balance, LetsADrainLandWhereTheBalanceWantsIt) {
  ClusterBuilder cluster("abc");
  cluster.app("x", "a", 30).app("y", "aa", 20).app("old", "b", 10);
  EXPECT_THAT(Planned(cluster, {.threshold = 0, .drain = {"a"}}).moves(), SizeIs(3));
}

TEST(Balance, MovesNothingBetweenPoolsOrOutsideTheSelector) {
  ClusterBuilder cluster("abcd");
  for (const char name : {'a', 'b', 'c', 'd'}) {
    cluster.node(name, [&](Node& node) { node.labels = {{"pool", name < 'c' ? "one" : "two"}}; });
  }
  cluster.app("web", "aaaa", 20).app("api", "cc", 10);
  const Planned pooled(cluster, {.group_by = "pool"});
  EXPECT_THAT(pooled.homes("web"), UnorderedElementsAre('a', 'a', 'b', 'b'));
  EXPECT_THAT(pooled.homes("api"), UnorderedElementsAre('c', 'd'));
  EXPECT_THAT(Planned(cluster, {.selector = "pool=two"}).moves(), ElementsAre(HasSubstr("c>d")));
}

TEST(Balance, DoesNotFightAnAutoscalerUnlessTold) {
  ClusterBuilder cluster("ab");
  for (const char name : {'a', 'b'}) cluster.node(name, [](Node& node) { node.manager = "Karpenter"; });
  cluster.app("web", "aa", 20);
  const Planned unasked(cluster, {});
  EXPECT_THAT(unasked.moves(), IsEmpty());
  EXPECT_THAT(unasked.findings(), HasSubstr("Karpenter"));
  EXPECT_THAT(Planned(cluster, {.goal = Goal::kBalance}).moves(), SizeIs(1));
}

TEST(Balance, NeverTakesAMissingReadingForIdleness) {
  ClusterBuilder cluster("abc");
  for (const char name : {'a', 'b'}) cluster.node(name, [](Node& node) { node.own_use = Reading{}; });
  const Planned planned(cluster.app("web", "aaaa", 20), {.usage = Figure::kMeasured});
  EXPECT_THAT(planned.homes("web"), UnorderedElementsAre('a', 'a', 'b', 'b'));
  EXPECT_THAT(planned.findings(), StartsWith("c: Without a usage reading"));
}

TEST(Balance, ChoosesTheRepairThatAlsoEvensOutTheLoad) {
  ClusterBuilder cluster("ab");
  cluster.app("big", "a", 40)
      .rule(RuleKind::kTogether, "pair")
      .app("small", "b", 5, 0)
      .rule(RuleKind::kTogether, "pair");
  cluster.app("rock", "a", 45).fixed();
  EXPECT_THAT(Planned(cluster, {}).moves(), ElementsAre("1 big-0 a>b"));
}

TEST(Balance, NamesTheObstacleThatKeepsItFromTheThreshold) {
  ClusterBuilder tainted("ab");
  tainted.app("web", "aa", 20).only_on("a", FilterKind::kTaint);
  EXPECT_THAT(Planned(tainted, {}).findings(), HasSubstr("b takes none of that work: only a"));
  ClusterBuilder grouped("ab");
  grouped.app("erp", "aaa", 10).rule(RuleKind::kTogether, "erp").app("rock", "a", 30).fixed();
  EXPECT_THAT(Planned(grouped, {.max_moves = 2}).findings(), HasSubstr("--max-moves 2"));
}

TEST(Relieve, MakesWayOnAnotherNodeFirst) {
  ClusterBuilder cluster("abc");
  cluster.sized('c', 40).app("rock", "a", 30).fixed().app("big", "a", 45).app("small", "b", 20);
  EXPECT_THAT(Planned(cluster, {.max_load = 60 * kPoint, .relieve = "a"}).moves(),
              ElementsAre("1 small-0 b>c", "2 big-0 a>b"));
}

TEST(Relieve, BringsOneNodeDownAndDoesNothingElse) {
  ClusterBuilder cluster("abc");
  cluster.app("big", "a", 30).app("small", "aaaaaa", 10).app("lost", "b", 5).only_on("c");
  const Planned planned(cluster, {.max_load = 65 * kPoint, .relieve = "a"});
  EXPECT_THAT(planned.moves(), ElementsAre(StartsWith("1 big-0 a>")));
}

TEST(Pack, EmptiesTheNodesThatTakeFewestMoves) {
  const Planned planned(ClusterBuilder("abc").app("web", "abbbcc", 10), packing());
  EXPECT_EQ(planned.homes("web"), "bbbbbb");
  EXPECT_EQ(planned.plan.fewest_nodes, 1);
  EXPECT_EQ(planned.plan.fewest_moves, 3);
}

TEST(Pack, CountsANodeWithOnlyPerNodeWorkAsEmptyAndLiftsNoProtection) {
  ClusterBuilder cluster("abc");
  cluster.app("agent", "abc", 1).fixed().with([](Profile& profile) { profile.per_node = true; });
  cluster.app("sole", "a", 10).guarded(ProtectionKind::kDowntime).app("web", "bbc", 10);
  const Planned planned(cluster, packing());
  EXPECT_EQ(planned.homes("web"), "aaa");
  EXPECT_THAT(planned.findings(), HasSubstr("--allow downtime"));
}

TEST(Pack, FindsAPerfectFit) {
  ClusterBuilder cluster("abcdefghi");
  cluster.app("x", "abc", 49).app("y", "def", 26).app("z", "ghi", 25);
  EXPECT_THAT(Planned(cluster, packing()).moves(), SizeIs(6));
}

TEST(Pack, FillsOneLargeEmptyNodeToFreeSeveralSmall) {
  EXPECT_EQ(Planned(ClusterBuilder("abcd").sized('d', 300).app("web", "abc", 80), packing()).homes("web"),
            "ddd");
}

TEST(Pack, StartsNoNodeThatTheBudgetCannotFinish) {
  Policy policy = packing();
  policy.max_moves = 3;
  const Planned planned(ClusterBuilder("abc").app("web", "aabbccc", 10), policy);
  EXPECT_THAT(planned.moves(), SizeIs(2));
  EXPECT_TRUE(planned.plan.cut_short);
}

TEST(Survive, StopsPackingWhileAFailedNodesWorkStillFits) {
  Policy policy = packing();
  policy.survive = Survive::kNode;
  const Planned planned(ClusterBuilder("abcd").app("web", "abcd", 20), policy);
  EXPECT_THAT(planned.moves(), SizeIs(2));
  EXPECT_THAT(planned.plan.findings, IsEmpty());
}

TEST(Survive, ClearsRoomForTheLargestWorkloadOrSaysThatItCannot) {
  const Policy policy{.goal = Goal::kMend, .survive = Survive::kNode};
  const Planned cleared(ClusterBuilder("abc").app("big", "a", 80).app("web", "bc", 30), policy);
  EXPECT_THAT(cleared.homes("web"), AnyOf("bb", "cc"));
  EXPECT_THAT(cleared.plan.findings, IsEmpty());
  EXPECT_THAT(Planned(ClusterBuilder("ab").app("big", "ab", 80), policy).findings(),
              HasSubstr("After a failure"));
}

TEST(AStoppedSearch, GivesALegalPlanThatSaysSo) {
  const Cluster cluster = ClusterBuilder("ab").app("web", "aaaa", 20).build();
  search::Signals signals;
  signals.stop = true;
  const Plan plan = service::checked_plan(PlanningContext(cluster, {}), {.signals = &signals});
  EXPECT_TRUE(plan.cut_short);
  EXPECT_THAT(plan.findings.at(0).message, HasSubstr("stopped early"));
}

TEST(Explain, GroupsTheRefusingNodesByCause) {
  ClusterBuilder builder("abcdef");
  builder.app("db", "ab", 20).rule(RuleKind::kApart, "db apart").only_on("abcf").app("rock", "c", 85).fixed();
  const Cluster cluster = builder.build();
  const Explanation explanation = planner::explain(PlanningContext(cluster, {}), {}, "db-0");
  const FitResult options = explanation.options.value_or(FitResult{});
  std::vector<std::string> causes;
  causes.reserve(options.refusals.size());
  for (const Refusal& refusal : options.refusals)
    causes.push_back(refusal.words + " " + std::to_string(refusal.nodes.size()));
  EXPECT_THAT(causes, ElementsAre("only abcf 2", "db apart 1", "not enough cpu 1"));
  EXPECT_THAT(options.possible, ElementsAre(NodeId{5}));
  EXPECT_THAT(explanation.verdict, ElementsAre(StartsWith("It stays on a")));
}

TEST(Explain, DoesNotCallANodeWithoutAReadingIdle) {
  const Cluster cluster =
      ClusterBuilder("ab").node('a', [](Node& node) { node.own_use = Reading{}; }).build();
  const PlanningContext context(cluster, {.usage = Figure::kMeasured});
  EXPECT_THAT(planner::explain(context, {}, "a").verdict, ::testing::Contains("Its memory stays at 0%."));
  EXPECT_THAT(planner::explain(context, {}, "b").verdict, ::testing::Contains("Its memory is unknown."));
}

TEST(Status, ListsBrokenRulesWaitingWorkAndGroupTotals) {
  const Cluster cluster =
      ClusterBuilder("ab").app("db", "aa", 20, 7).rule(RuleKind::kApart, "db").app("next", ".", 200).build();
  const Status status = planner::status_of(PlanningContext(cluster, {}));
  ASSERT_THAT(status.groups, SizeIs(1));
  EXPECT_EQ(std::tuple(status.groups[0].cpu, status.groups[0].memory, status.groups[0].broken),
            std::tuple(40, 14, true));
  EXPECT_THAT(status.broken.at(0).workloads, SizeIs(2));
  EXPECT_THAT(status.waiting.at(0).cause, HasSubstr("not enough cpu"));
  EXPECT_THAT(status.irreplaceable, ElementsAre(NodeId{0}));
}

}  // namespace
}  // namespace evenkeel::testing
