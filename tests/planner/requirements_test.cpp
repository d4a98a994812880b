#include "support/cluster_builder.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

Policy mending() { return {.goal = Goal::kMend}; }
Policy draining(const std::string& node, Share max_load = 90 * kPoint) {
  return {.goal = Goal::kMend, .max_load = max_load, .drain = {node}};
}

TEST(Drain, ClosesTheNodeFirstAndIgnoresTheBudgetOfMoves) {
  Policy policy = draining("a");
  policy.max_moves = 0;
  const Planned planned(ClusterBuilder("ab").app("web", "aa", 10), policy);
  EXPECT_EQ(planned.plan.actions.front().kind, ActionKind::kClose);
  EXPECT_THAT(planned.moves(), ElementsAre("2 web-0 a>b", "2 web-1 a>b"));
  EXPECT_EQ(planned.plan.fewest_moves, 2);
}

TEST(Drain, LiftsDowntimeAndStatefulButNoOtherProtection) {
  ClusterBuilder cluster("ab");
  cluster.app("sole", "a", 1)
      .guarded(ProtectionKind::kDowntime)
      .app("db", "a", 1)
      .guarded(ProtectionKind::kStateful);
  cluster.app("job", "a", 1).guarded(ProtectionKind::kJobs);
  const Planned planned(cluster, draining("a"));
  EXPECT_EQ(planned.homes("sole") + planned.homes("db") + planned.homes("job"), "bba");
  EXPECT_THAT(planned.findings(), AllOf(HasSubstr("job-0"), HasSubstr("--allow jobs")));
}

TEST(Drain, IsNotImpliedByACordon) {
  ClusterBuilder cluster("ab");
  cluster.app("web", "aa", 10).node('a', [](Node& node) { node.closure = Closure{"cordoned"}; });
  EXPECT_THAT(Planned(cluster, {}).moves(), IsEmpty());
}

TEST(Drain, KeepsReplicasOnSeparateNodes) {
  const Planned planned(ClusterBuilder("ab").app("db", "ab", 10).rule(RuleKind::kApart, "db apart"),
                        draining("a"));
  EXPECT_THAT(planned.moves(), IsEmpty());
  EXPECT_THAT(planned.findings(), AllOf(HasSubstr("db-0"), HasSubstr("db apart (b)")));
}

TEST(Drain, MovesASmallWorkloadOutOfTheWayInAnEarlierWave) {
  ClusterBuilder cluster("abc");
  cluster.app("big", "a", 60).app("small", "b", 30).app("rock", "b", 30).fixed().app("hill", "c", 60).fixed();
  EXPECT_THAT(Planned(cluster, draining("a", kFull)).moves(), ElementsAre("2 small-0 b>c", "3 big-0 a>b"));
}

TEST(Drain, PassesTheLoadLimitOnlyWhereThereIsNoOtherWay) {
  ClusterBuilder cluster("abc");
  cluster.app("web", "a", 20).app("rock", "b", 75).fixed().app("hill", "c", 60);
  EXPECT_EQ(Planned(cluster, draining("a")).homes("web"), "c");
  const Planned forced(cluster.app("more", "c", 25).fixed(), draining("a"));
  EXPECT_EQ(forced.homes("web"), "b");
  EXPECT_THAT(forced.findings(), HasSubstr("b: The cpu there passes --max-load 90"));
}

TEST(Drain, FindsAnExactFitThatLargestFirstMisses) {
  ClusterBuilder cluster("abc");
  cluster.sized('a', 200).app("x", "a", 50).app("y", "a", 40).app("z", "aaa", 30).app("w", "a", 20);
  const Planned planned(cluster, draining("a", kFull));
  EXPECT_THAT(planned.moves(), SizeIs(6));
  EXPECT_THAT(planned.plan.findings, IsEmpty());
}

TEST(Drain, LooksPastManyIdenticalEmptyNodesForThePreferredOne) {
  ClusterBuilder cluster("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefgh");
  cluster.app("web", "A", 10).prefers("h").app("old", "h", 30).fixed();
  EXPECT_EQ(Planned(cluster, draining("A")).homes("web"), "h");
}

TEST(Drain, PacesABudgetAndReportsOneThatAllowsNothing) {
  const Planned planned(ClusterBuilder("ab").app("web", "aaa", 1).budget(2).app("db", "a", 1).budget(0),
                        draining("a"));
  EXPECT_THAT(planned.moves(), ElementsAre("2 web-0 a>b", "2 web-1 a>b", "3 web-2 a>b"));
  EXPECT_THAT(planned.findings(), HasSubstr("the budget allows no disruption"));
}

TEST(Drain, ReportsAThousandWithOneCauseOnce) {
  const Planned planned(ClusterBuilder("ab").app("bare", std::string(1000, 'a'), 0).fixed(), draining("a"));
  EXPECT_THAT(planned.plan.findings, SizeIs(1));
  EXPECT_THAT(planned.findings(), HasSubstr("1,000 workloads"));
}

TEST(Drain, NeverStrandsAWorkloadThatNeedsTheMoverNearby) {
  ClusterBuilder cluster("abc");
  cluster.app("cache", "a", 1).rule(RuleKind::kNear, "near cache", "001", false, true);
  cluster.app("web", "b", 80).rule(RuleKind::kNear, "near cache", "", true, false).fixed();
  EXPECT_EQ(Planned(cluster, draining("a")).homes("cache"), "b");
}

TEST(Drain, TakesAGroupWholeToTheOnlyNodeThatHoldsIt) {
  ClusterBuilder cluster("abc");
  cluster.sized('b', 50).app("erp", "aaa", 20).rule(RuleKind::kTogether, "erp").app("other", "c", 25).fixed();
  EXPECT_EQ(Planned(cluster, draining("a")).homes("erp"), "ccc");
}

TEST(Mend, SeparatesAPairByMovingTheCheaperOne) {
  ClusterBuilder cluster("ab");
  cluster.app("dear", "a", 1).rule(RuleKind::kApart, "pair").with([](Profile& profile) {
    profile.priority = 1000;
  });
  cluster.app("plain", "a", 1).rule(RuleKind::kApart, "pair");
  const Planned planned(cluster, mending());
  EXPECT_THAT(planned.moves(), ElementsAre("1 plain-0 a>b"));
  EXPECT_EQ(planned.plan.actions[0].reason, "mends pair");
}

TEST(Mend, GathersAGroupWhereMostOfItIs) {
  const Planned planned(ClusterBuilder("abc").app("erp", "abbc", 10).rule(RuleKind::kTogether, "erp"),
                        mending());
  EXPECT_EQ(planned.homes("erp"), "bbbb");
}

TEST(Mend, SpreadsACrowdedGroupAsEvenlyAsItCanBe) {
  const Planned planned(
      ClusterBuilder("abc").app("vm", "aaaabc", 1).rule(RuleKind::kApart, "k8s").like_guests(), mending());
  EXPECT_THAT(planned.homes("vm"), UnorderedElementsAre('a', 'a', 'b', 'b', 'c', 'c'));
  EXPECT_THAT(planned.moves(), SizeIs(2));
  EXPECT_THAT(planned.findings(), HasSubstr("more members than there are open nodes"));
}

TEST(Mend, LeavesTaintsAndSpreadsUnlessAsked) {
  ClusterBuilder cluster("ab");
  cluster.app("web", "aaa", 1)
      .rule(RuleKind::kSpread, "spread")
      .app("old", "a", 1)
      .only_on("b", FilterKind::kTaint);
  const Planned unasked(cluster, mending());
  EXPECT_THAT(unasked.moves(), IsEmpty());
  EXPECT_THAT(unasked.findings(),
              AllOf(HasSubstr("Add taints to --mend"), HasSubstr("Add spread to --mend")));
  const Planned asked(cluster, {.goal = Goal::kMend, .mend = {Mend::kTaints, Mend::kSpread}});
  EXPECT_THAT(asked.moves(), SizeIs(2));
  EXPECT_THAT(asked.plan.findings, IsEmpty());
}

TEST(Mend, ParksOnlyAWorkloadThatKeepsItsIdentity) {
  ClusterBuilder cluster("abc");
  // Each must end on the other's node: c would leave it without the company that it needs.
  cluster.app("x", "a", 60).only_on("bc").rule(RuleKind::kTogether, "with rock");
  cluster.app("rock", "b", 1).rule(RuleKind::kTogether, "with rock").fixed().app("y", "b", 60).only_on("a");
  EXPECT_THAT(Planned(cluster, mending()).moves(), ElementsAre("1 x-0 a>c", "2 y-0 b>a"));
  EXPECT_THAT(Planned(cluster.like_guests(), mending()).moves(),
              ElementsAre("1 x-0 a>c", "2 y-0 b>a", "3 x-0 c>b"));
}

TEST(Mend, PrefersAThirdNodeToParking) {
  ClusterBuilder cluster("abc");
  cluster.app("x", "a", 60).only_on("b").app("y", "b", 60).only_on("ac").app("z", "c", 15).like_guests();
  EXPECT_THAT(Planned(cluster, mending()).moves(), ElementsAre("1 y-0 b>c", "2 x-0 a>b"));
}

TEST(Mend, SaysWhenTheBudgetOfMovesStopsIt) {
  const Planned planned(ClusterBuilder("ab").app("web", "aaa", 1).only_on("b"),
                        {.goal = Goal::kMend, .max_moves = 2});
  EXPECT_THAT(planned.moves(), SizeIs(2));
  EXPECT_TRUE(planned.plan.cut_short);
  EXPECT_THAT(planned.findings(), HasSubstr("--max-moves 2"));
}

TEST(WaitingWork, GetsRoomWhenTheFreeSpaceIsScattered) {
  const Planned planned(ClusterBuilder("ab").app("web", "ab", 30).app("next", ".", 80), mending());
  ASSERT_THAT(planned.moves(), SizeIs(1));
  EXPECT_THAT(planned.plan.actions[0].reason, HasSubstr("waiting work"));
  EXPECT_THAT(planned.plan.findings, IsEmpty());
}

TEST(WaitingWork, ThatAProtectionKeepsOutNamesTheFlag) {
  const Planned planned(
      ClusterBuilder("ab").app("db", "ab", 30).guarded(ProtectionKind::kStateful).app("next", ".", 80),
      mending());
  EXPECT_THAT(planned.findings(), HasSubstr("--allow stateful"));
}

TEST(WaitingWork, CountsItselfUnderASpreadRule) {
  ClusterBuilder cluster("ab");
  cluster.app("web", "a.", 10).rule(RuleKind::kSpread, "spread").app("rock", "b", 95).fixed();
  const Planned planned(cluster, mending());
  EXPECT_THAT(planned.findings(), AllOf(StartsWith("web-1"), HasSubstr("spread (a)")));
}

TEST(WaitingWork, KeepsItsRoomAgainstBalance) {
  const Planned planned(ClusterBuilder("ab").app("web", "aaaa", 15).app("next", ".", 95), {});
  EXPECT_THAT(planned.moves(), IsEmpty());
  EXPECT_THAT(planned.findings(), HasSubstr("Room is kept for waiting work: next-0"));
}

TEST(WaitingWork, ThatFitsNoNodeCostsNoMoveAndIsNamed) {
  const Planned planned(ClusterBuilder("ab").app("web", "ab", 30).app("giant", ".", 150), mending());
  EXPECT_THAT(planned.moves(), IsEmpty());
  EXPECT_THAT(planned.findings(), AllOf(StartsWith("giant-0"), HasSubstr("not enough cpu")));
}

}  // namespace
}  // namespace evenkeel::testing
