#include <gmock/gmock.h>

#include "model/names.h"
#include "model/step.h"
#include "planner/planner.h"
#include "platforms/simulated/simulated.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

void spare(Node& node) { node.closure = our_closure(kForSpare); }

void off(Node& node) {
  spare(node);
  node.power = Power::kOff;
}

void booting(Node& node) {
  spare(node);
  node.power = Power::kBooting;
}

Policy with(PowerPool pool) {
  pool.name = "p";
  return {.goal = Goal::kMend, .pools = {std::move(pool)}};
}

std::vector<std::string> steps(const ClusterBuilder& builder, const Policy& policy) {
  const Planned planned(builder, policy);
  std::vector<std::string> all;
  for (const Action& action : planned.plan.actions) all.push_back(describe(step_of(planned.cluster, action)));
  return all;
}

std::string why(const ClusterBuilder& builder, const Policy& policy, std::string_view node) {
  const Planned planned(builder, policy);
  return planner::explain(PlanningContext(planned.cluster, policy), planned.plan, node).verdict.front();
}

PowerPool stopping() { return {.idle_time = 0, .power_off = true}; }

TEST(Waking, FillsOpenThenClosedThenBootingThenStoppedNodesAndCountsEachOnce) {
  const auto cluster = [](std::string_view waiting) {
    return ClusterBuilder("abcde")
        .node('a', off)
        .node('b', off)
        .node('c', booting)
        .node('d', spare)
        .app("job", waiting, 60);
  };
  const Policy policy = with({.min_on = kLargestAmount + 1, .power_off = true});
  EXPECT_THAT(steps(cluster("."), policy), IsEmpty());
  EXPECT_THAT(steps(cluster("..."), policy), ElementsAre("open d"));
  EXPECT_THAT(steps(cluster("...."), policy), ElementsAre("open d", "power-on a"));
}

TEST(Waking, ChoosesTheCheapestNodesThatServeTheWork) {
  const auto cluster = [](std::string_view waiting) {
    ClusterBuilder builder("abcd");
    for (const auto& [name, price] : {std::pair{'a', 9}, {'b', 5}, {'c', 2}, {'d', 2}})
      builder.node(name, off).node(name, [own = price](Node& node) { node.price = own * kOneUnit; });
    return builder.sized('b', 300).app("job", waiting, 80);
  };
  EXPECT_THAT(steps(cluster("."), with(stopping())), ElementsAre("power-on c"));
  EXPECT_THAT(steps(cluster(".."), with(stopping())), ElementsAre("power-on c", "power-on d"));
  EXPECT_THAT(steps(cluster("..."), with(stopping())), ElementsAre("power-on b"));
  EXPECT_THAT(Planned(cluster("."), with(stopping())).plan.waiting,
              ElementsAre(Fate{WorkloadId{0}, NodeId{2}, "fits after wave 1"}));
}

TEST(Waking, FollowsTheRulesOfTheWork) {
  const auto cluster = ClusterBuilder("abc").node('a', off).node('b', off).node('c', off);
  EXPECT_THAT(steps(ClusterBuilder(cluster).app("db", "..", 1).rule(RuleKind::kApart, "r").only_on("bc"),
                    with(stopping())),
              ElementsAre("power-on b", "power-on c"));
}

TEST(Waking, WakesNothingForDemandThatIsHeldOrThatNoNodeCanMeet) {
  const auto cluster = ClusterBuilder("ab").node('a', off).node('b', off);
  const auto as_gang = [](Profile& profile) { profile.gang = true; };
  EXPECT_THAT(
      steps(ClusterBuilder(cluster).app("held", ".", 1).guarded(ProtectionKind::kUnjudged), with(stopping())),
      IsEmpty());
  EXPECT_THAT(steps(ClusterBuilder(cluster).app("huge", ".", 101), with(stopping())), IsEmpty());
  EXPECT_THAT(steps(ClusterBuilder(cluster).app("wide", "...", 60).with(as_gang), with(stopping())),
              IsEmpty());
}

TEST(Waking, KeepsToTheMaximumTheBootCapAndTheMinimumOffTime) {
  auto cluster = ClusterBuilder("abcd")
                     .node('a', booting)
                     .node('b', off)
                     .node('c', off)
                     .node('d', off)
                     .app("job", "....", 60);
  EXPECT_THAT(steps(cluster, with({.max = 3})), ElementsAre("power-on b", "power-on c"));
  EXPECT_THAT(steps(cluster, with({.max_booting = 2})), ElementsAre("power-on b"));
  cluster.node('b', [](Node& node) { node.power_info.in_state = 100; });
  EXPECT_THAT(steps(cluster, with({.min_off = 160})), ElementsAre("power-on c", "power-on d"));
  EXPECT_EQ(Planned(cluster, with({.min_off = 160})).plan.next_change, 60);
}

TEST(Waking, KeepsTheFloorsWithTheMostFrugalNodesFirst) {
  auto cluster = ClusterBuilder("abc").node('b', off).node('c', off).app("web", "a", 95);
  cluster.node('b', [](Node& node) { node.power_info.idle_watts = 200; }).node('c', [](Node& node) {
    node.power_info.idle_watts = 100;
  });
  for (const PowerPool& pool :
       {PowerPool{.min = 2}, PowerPool{.spare_nodes = 1}, PowerPool{.spare_slots = 3, .slot = {30, 0}},
        PowerPool{.band = Band{30 * kPoint, 50 * kPoint, 90 * kPoint}}}) {
    EXPECT_THAT(steps(cluster, with(pool)), ElementsAre("power-on c"));
  }
}

TEST(Waking, MakesRoomForADrainAndGrowsAPoolByWhatIsNotOnItsWay) {
  Policy draining = with(stopping());
  draining.drain = {"a"};
  EXPECT_THAT(steps(ClusterBuilder("ab").node('b', off).app("web", "a", 50), draining),
              ElementsAre("power-on b", "close a"));

  Cluster cluster = ClusterBuilder("a").app("job", "a...", 60).build();
  cluster.incoming["p"] = 1;
  const Planned planned(cluster, with({.max = 9, .grows = true}));
  ASSERT_EQ(planned.plan.actions.size(), 1);
  EXPECT_EQ(describe(step_of(cluster, planned.plan.actions.front())), "grow p by 2");
}

TEST(Shrinking, StopsANodeOnlyOnceItHasBeenIdleAndOnForLongEnough) {
  const auto cluster = [](std::int64_t idle, std::int64_t on) {
    return ClusterBuilder("ab").app("web", "a", 10).node('b', [&](Node& node) {
      node.power_info = {idle, on};
    });
  };
  const Policy policy = with({.idle_time = 100, .min_on = 500, .power_off = true});
  EXPECT_THAT(steps(cluster(100, 500), policy), ElementsAre("close b", "power-off b"));
  EXPECT_THAT(why(cluster(99, 500), policy, "b"), HasSubstr("idle-time"));
  EXPECT_THAT(why(cluster(100, 499), policy, "b"), HasSubstr("min-on"));
  EXPECT_THAT(steps(cluster(100, 500), with({.idle_time = 100})), IsEmpty());
}

TEST(Shrinking, TakesNoNodeThatIsBeingOpenedOrThatNobodyHasApprovedOf) {
  const auto cluster = ClusterBuilder("abcd").app("web", "a", 10).node('b', spare);
  Policy policy = with(stopping());
  policy.open = {"b"};
  EXPECT_THAT(steps(cluster, policy), ::testing::Not(::testing::Contains("power-off b")));
  policy.open.clear();
  policy.approved = {.closing = {"c"}, .stopping = {"b"}};
  EXPECT_THAT(steps(cluster, policy), ElementsAre("close c", "power-off b"));
}

TEST(Shrinking, LeavesOnWhatMustStayOn) {
  const auto reason = [](const std::function<void(Node&)>& change, const PowerPool& pool = stopping()) {
    return why(ClusterBuilder("a").node('a', change), with(pool), "a");
  };
  EXPECT_THAT(reason([](Node& node) { node.vital = "it hosts evenkeel"; }),
              HasSubstr("stays on: it hosts evenkeel"));
  EXPECT_THAT(reason([](Node& node) { node.power_info.not_to_stop = "no driver"; }),
              HasSubstr("stays on: no driver"));
  EXPECT_THAT(reason([](Node& node) { node.manager = "Karpenter"; }), HasSubstr("another controller"));
  EXPECT_THAT(reason([](Node& node) { node.closure = Closure{"cordoned"}; }), HasSubstr("not as a spare"));
  const auto stores = [](Node& node) { node.holds_data = "it has disks"; };
  EXPECT_THAT(reason(stores), HasSubstr("stays on: it has disks"));
  EXPECT_THAT(reason(stores, {.idle_time = 0, .power_off = true, .also_stop = {"a"}}),
              HasSubstr("is switched off"));
}

TEST(Shrinking, TakesAMissingReadingForNoSignOfIdleness) {
  Policy policy = with(stopping());
  policy.usage = Figure::kMeasured;
  const auto cluster =
      ClusterBuilder("ab").node('a', [](Node& node) { node.own_use = Reading{}; }).node('b', [](Node& node) {
        node.own_use.reset();
      });
  EXPECT_THAT(steps(cluster, policy), ElementsAre("close a", "power-off a"));
}

TEST(Shrinking, WaitingClosesTheEmptiestSparesCriticalWorkAndFollowsTheEmptiest) {
  const PowerPool band{.band = Band{40 * kPoint, 50 * kPoint, 80 * kPoint}};
  const auto cluster = ClusterBuilder("abc").app("web", "aaabb", 10).app("hub", "c", 30);
  EXPECT_THAT(steps(cluster, with(band)), ElementsAre("close c"));
  PowerPool pool = band;
  pool.order = Order::kLoad;
  EXPECT_THAT(steps(cluster, with(pool)), ElementsAre("close b"));
  EXPECT_THAT(steps(ClusterBuilder(cluster).node('a', spare), with(band)), ElementsAre("open a", "close c"));
  pool = band;
  pool.critical = {{.names = {"hub-*"}}};
  EXPECT_THAT(steps(cluster, with(pool)), ElementsAre("close b"));
  pool = {.keep_closed = 1, .order = Order::kLabel, .priority_label = "rank"};
  EXPECT_THAT(steps(ClusterBuilder(cluster).node('a', [](Node& node) { node.labels = {{"rank", "-1"}}; }),
                    with(pool)),
              ElementsAre("close a"));
}

TEST(Shrinking, MovingPacksTheWorkAwayAndKeepsRoomForAFailure) {
  const auto cluster = ClusterBuilder("abcd").app("web", "abcd", 20);
  PowerPool pool = stopping();
  pool.shrink = Shrink::kMove;
  for (const bool survive : {false, true}) {
    pool.survive = survive;
    Policy policy = with(pool);
    policy.goal = Goal::kBalance;
    Planned planned(cluster, policy);
    EXPECT_EQ(planned.plan.moves(), survive ? 2 : 3);
    EXPECT_EQ(std::ranges::count(planned.plan.actions, ActionKind::kPowerOff, &Action::kind),
              survive ? 2 : 3);
    simulated::enact(planned.plan, planned.cluster);
    EXPECT_THAT(Planned(planned.cluster, policy).plan.actions, IsEmpty());
  }
  EXPECT_THAT(
      steps(ClusterBuilder("ab").app("only", "ab", 20).guarded(ProtectionKind::kDowntime), with(pool)),
      IsEmpty());
}

TEST(Shrinking, BalanceDoesNotFillANodeThatIsWaitingOutItsIdleTime) {
  Policy policy = with({.idle_time = 100, .power_off = true});
  policy.goal = Goal::kBalance;
  EXPECT_THAT(steps(ClusterBuilder("ab").app("web", "aa", 30), policy), IsEmpty());
}

}  // namespace
}  // namespace evenkeel::testing
