#include <sstream>

#include "check/checker.h"
#include "execution/admission.h"
#include "formats/json_output.h"
#include "formats/plan_file.h"
#include "model/names.h"
#include "support/cluster_builder.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

/// Each step is "WAVE KIND NODE", "WAVE grow COUNT", "WAVE evict WORKLOAD NODE" or "WAVE move WORKLOAD FROM
/// TO". "drain" is a closure that is not for a spare, and "move!" says that it passes `--max-load`.
std::vector<Step> typed(const std::vector<std::string>& lines) {
  std::vector<Step> steps;
  for (const std::string& line : lines) {
    Step& step = steps.emplace_back();
    std::istringstream words(line);
    std::string kind;
    words >> step.wave >> kind;
    step.kind = kind == "drain" ? ActionKind::kClose : named<ActionKind>(kind).value_or(ActionKind::kMove);
    step.spare = kind == "close" || kind == "open";
    step.passes_max_load = kind == "move!";
    step.node = "p";
    if (takes_a_workload(step.kind)) words >> step.workload >> step.from;
    if (step.kind == ActionKind::kGrow) {
      words >> step.count;
    } else if (step.kind == ActionKind::kEvict) {
      step.node = step.from;
    } else {
      words >> step.node;
    }
  }
  return steps;
}

/// The checker's messages, a line each, or "legal".
std::string verdict_on(const Cluster& cluster, const Policy& policy, const std::vector<Step>& steps) {
  const Resolved resolved = resolve(cluster, steps);
  EXPECT_THAT(resolved.problems, IsEmpty());
  std::string text;
  for (const check::Violation& found : check::check_plan(PlanningContext(cluster, policy), resolved.plan))
    text += found.message + "\n";
  return text.empty() ? "legal" : text;
}

std::string verdict(const ClusterBuilder& builder, const Policy& policy,
                    const std::vector<std::string>& lines) {
  return verdict_on(builder.build(), policy, typed(lines));
}

/// Admission's objection to a wave, or "admitted".
std::string admission(const ClusterBuilder& builder, const Policy& policy,
                      const std::vector<std::string>& lines) {
  std::vector<execution::Task> wave;
  for (const Step& step : typed(lines)) wave.push_back({step});
  const Cluster cluster = builder.build();
  const std::string objection = execution::admit(PlanningContext(cluster, policy), wave).objection;
  return objection.empty() ? "admitted" : objection;
}

Policy pooled(PowerPool pool) {
  pool.name = "p";
  return {.goal = Goal::kMend, .pools = {std::move(pool)}};
}

void as_spare(Node& node) { node.closure = our_closure(kForSpare); }

void as_off(Node& node) {
  as_spare(node);
  node.power = Power::kOff;
}

void as_booting(Node& node) {
  as_spare(node);
  node.power = Power::kBooting;
}

/// Moving `web-0` takes b to 95%.
ClusterBuilder nearly_full() { return ClusterBuilder("ab").app("db", "b", 65).fixed().app("web", "a", 30); }

formats::SavedPlan saved_from(const std::string& text) {
  io::ByteSource source = io::ByteSource::of_text("plan.json", text);
  return formats::read_plan(source, {});
}

TEST(MaxLoad, RefusesAMoveThatPassesItAndAllowsOneThatReachesIt) {
  EXPECT_EQ(
      verdict(nearly_full(), {}, {"1 move web-0 a b"}),
      "web-0 cannot move from a to b: the cpu there would reach 95%, beyond --max-load 90, which only a "
      "drain, a repair or waiting work may pass\n");
  EXPECT_EQ(verdict(nearly_full(), {.max_load = 95 * kPoint}, {"1 move web-0 a b"}), "legal");
}

TEST(MaxLoad, AddsUpAWaveAndFreesRoomOnlyInTheNext) {
  const auto cluster = ClusterBuilder("abc").app("db", "b", 35).app("web", "aa", 30);
  EXPECT_THAT(verdict(cluster, {}, {"1 move db-0 b c", "1 move web-0 a b", "1 move web-1 a b"}),
              StartsWith("web-1 cannot move"));
  EXPECT_EQ(verdict(cluster, {}, {"1 move db-0 b c", "1 move web-0 a b", "2 move web-1 a b"}), "legal");
}

TEST(MaxLoad, YieldsToADrainOnlyWhereTheMoveSaysSo) {
  EXPECT_EQ(verdict(nearly_full(), {.drain = {"a"}}, {"1 drain a", "2 move! web-0 a b"}), "legal");
  EXPECT_THAT(verdict(nearly_full(), {.drain = {"a"}}, {"1 drain a", "2 move web-0 a b"}),
              HasSubstr("does not say \"passes_max_load\""));
}

TEST(MaxLoad, HonoursTheClaimOnlyForARealRequirement) {
  const std::vector<std::string> claim{"1 move! web-0 a b"};
  EXPECT_THAT(verdict(nearly_full(), {}, claim), HasSubstr("beyond --max-load"));
  EXPECT_EQ(verdict(nearly_full().only_on("b"), {}, claim), "legal");
  EXPECT_THAT(verdict(nearly_full().only_on("b"), {.mend = {}}, claim), HasSubstr("beyond --max-load"));
  EXPECT_EQ(verdict(nearly_full().rule(RuleKind::kApart, "r").app("x", "a", 1).rule(RuleKind::kApart, "r"),
                    {}, claim),
            "legal");
  EXPECT_EQ(verdict(nearly_full().app("job", ".", 80), {}, claim), "legal");
  EXPECT_THAT(verdict(nearly_full().app("job", ".", 101), {}, claim), HasSubstr("beyond --max-load"));
  const auto idle_third = ClusterBuilder("abc").app("db", "b", 65).app("web", "a", 30);
  EXPECT_THAT(verdict(idle_third, {.drain = {"c"}}, {"1 drain c", "2 move! web-0 a b"}),
              HasSubstr("beyond --max-load"));
}

TEST(MaxLoad, IsKeptByEachWaveUnlessTheMoveSaysOtherwise) {
  EXPECT_EQ(admission(nearly_full(), {}, {"3 move web-0 a b"}), "web-0 would now fill b beyond --max-load");
  EXPECT_EQ(admission(nearly_full(), {}, {"3 move! web-0 a b"}), "admitted");
}

TEST(MaxLoad, IsPassedInASavedPlanOnlyByTheMovesThatNeedIt) {
  const Policy policy{.goal = Goal::kMend, .drain = {"a"}};
  const Planned planned(ClusterBuilder("ab").app("db", "b", 35).app("web", "aa", 30), policy);
  const std::string text = formats::plan_json(PlanningContext(planned.cluster, policy), planned.plan);
  EXPECT_NE(text.find("passes_max_load"), std::string::npos);
  EXPECT_EQ(text.find("passes_max_load"), text.rfind("passes_max_load"));
  const formats::SavedPlan saved = saved_from(text);
  EXPECT_TRUE(saved.steps.back().passes_max_load);
  EXPECT_EQ(verdict_on(planned.cluster, saved.policy, saved.steps), "legal");
}

TEST(MaxLoad, IsPassedByAnOlderPlanOnTheNodesThatItsFindingNames) {
  const auto older = [](const std::string& subject) {
    const formats::SavedPlan saved = saved_from(
        R"({"format": "evenkeel.plan/1", "actions": [{"wave": 1, "kind": "close", "node": "a"},
            {"wave": 2, "kind": "move", "workload": "web-0", "from": "a", "to": "b"}],
            "findings": [{"message": "The cpu there passes --max-load 90: no other way", "subject": ")" +
        subject + "\"}]}");
    return verdict_on(nearly_full().build(), saved.policy, saved.steps);
  };
  EXPECT_EQ(older("b"), "legal");
  EXPECT_EQ(older("x, y, z and 2 more"), "legal");
  EXPECT_THAT(older("x and y"), HasSubstr("beyond --max-load"));
}

TEST(PoolLimits, GrowthCountsMembersIncomingNodesAndEveryAction) {
  const Policy policy = pooled({.max = 5, .grows = true});
  Cluster cluster = ClusterBuilder("abc").node('b', as_booting).node('c', as_off).build();
  EXPECT_EQ(verdict_on(cluster, policy, typed({"1 grow 3"})), "legal");
  EXPECT_EQ(verdict_on(cluster, policy, typed({"1 grow 4"})),
            "cannot grow p by 4: pool p would have 6 nodes open or booting, and its max is 5\n");
  EXPECT_THAT(verdict_on(cluster, policy, typed({"1 grow 2", "1 grow 2"})), HasSubstr("its max is 5"));
  EXPECT_THAT(verdict_on(cluster, policy, typed({"1 grow 3", "2 power-on c"})), HasSubstr("its max is 5"));
  cluster.incoming["p"] = 1;
  EXPECT_THAT(verdict_on(cluster, policy, typed({"1 grow 3"})), HasSubstr("its max is 5"));
  for (const char* line : {"1 grow 0", "1 grow -3", "1 grow 9223372036854775807"})
    EXPECT_THAT(verdict_on(cluster, policy, typed({line})), HasSubstr("the count must be from 1"));
  EXPECT_THAT(admission(ClusterBuilder("abcde"), policy, {"1 grow 1"}), HasSubstr("its max is 5"));
}

TEST(PoolLimits, ASelectorHidesNoNodeFromTheMaximum) {
  const auto cluster = ClusterBuilder("abc")
                           .node('a', [](Node& node) { node.labels = {{"rack", "1"}}; })
                           .app("job", "abc...", 60);
  Policy policy = pooled({.max = 4, .grows = true});
  policy.selector = "rack=1";
  EXPECT_THAT(verdict(cluster, policy, {"1 grow 2"}), HasSubstr("its max is 4"));
  EXPECT_THAT(verdict(cluster, policy, {"1 close b"}), HasSubstr("left out by -l"));
  EXPECT_EQ(Planned(cluster, policy).plan.actions.at(0).count, 1);
}

TEST(PoolLimits, AFullPoolMayTradeAnOpeningForAClosureButNoMore) {
  const auto cluster = ClusterBuilder("abcd").node('c', as_spare).node('d', as_off);
  const Policy policy = pooled({.max = 2, .idle_time = 0, .power_off = true});
  EXPECT_THAT(verdict(cluster, policy, {"1 open c"}), HasSubstr("its max is 2"));
  EXPECT_EQ(verdict(cluster, policy, {"1 open c", "1 close a"}), "legal");
  EXPECT_THAT(verdict(cluster, policy, {"1 power-on d", "1 close a"}), HasSubstr("its max is 2"));
  EXPECT_THAT(verdict(cluster, pooled({.keep_closed = 2}), {"1 open c"}), HasSubstr("keep 2 nodes closed"));
}

TEST(PoolLimits, WakingKeepsToTheBootCapTheOffTimeAndWhatIsOursToWake) {
  const auto cluster = ClusterBuilder("abcd").node('b', as_booting).node('c', as_off).node('d', as_off);
  const Policy capped = pooled({.max = 9, .max_booting = 2, .grows = true});
  EXPECT_EQ(verdict(cluster, capped, {"1 power-on c", "2 power-on d"}), "legal");
  EXPECT_THAT(verdict(cluster, capped, {"1 power-on c", "1 power-on d"}), HasSubstr("max-booting is 2"));
  EXPECT_THAT(verdict(cluster, capped, {"1 grow 2"}), HasSubstr("max-booting is 2"));
  const auto waking = [&](const std::function<void(Node&)>& change, const PowerPool& pool = {}) {
    return verdict(ClusterBuilder(cluster).node('c', change), pooled(pool), {"1 power-on c"});
  };
  const auto just_stopped = [](Node& node) { node.power_info.in_state = 59; };
  EXPECT_THAT(waking(just_stopped, {.min_off = 60}), HasSubstr("min-off"));
  EXPECT_EQ(waking(just_stopped, {.min_off = 59}), "legal");
  EXPECT_THAT(waking(as_off, {.nodes = {"a"}}), HasSubstr("in no pool"));
  EXPECT_THAT(waking([](Node& node) { node.power_info.not_to_wake = "quarantine"; }),
              HasSubstr("quarantine"));
  EXPECT_THAT(waking([](Node& node) { node.power_info.disabled = true; }), HasSubstr("power disable"));
  EXPECT_THAT(waking([](Node& node) { node.closure = our_closure(kForMaintenance); }),
              HasSubstr("as a spare"));
  EXPECT_THAT(waking([](Node& node) { node.power = Power::kStopping; }), HasSubstr("not known to be off"));
}

TEST(PoolLimits, ShrinkingKeepsEveryFloor) {
  const auto cluster = ClusterBuilder("abc").app("web", "a", 50);
  const auto shrinking = [&](PowerPool pool, const std::vector<std::string>& lines) {
    pool.idle_time = 0;
    pool.power_off = true;
    return verdict(cluster, pooled(pool), lines);
  };
  for (const auto& [pool, floor] : std::vector<std::pair<PowerPool, std::string>>{
           {{.min = 2}, "min"},
           {{.spare_nodes = 1}, "spare-nodes"},
           {{.spare_slots = 2, .slot = {30, 0}}, "spare-slots"},
           {{.band = Band{20 * kPoint, 40 * kPoint, 80 * kPoint}}, "band"}}) {
    EXPECT_EQ(shrinking(pool, {"1 close b", "2 power-off b"}), "legal");
    const std::string refusal = "cannot close c: pool p needs it for its " + floor + "\n";
    EXPECT_EQ(shrinking(pool, {"1 close b", "1 close c"}), refusal);
    EXPECT_EQ(shrinking(pool, {"1 close b", "2 close c"}), refusal);
  }
  EXPECT_THAT(shrinking({.band = Band{10 * kPoint, 60 * kPoint, 80 * kPoint}}, {"1 close b"}),
              HasSubstr("not below its band"));
}

TEST(PoolLimits, AClosureNeedsAGroundUnlessThePoolIsTooLarge) {
  const auto cluster = ClusterBuilder("abc").app("web", "ab", 20);
  EXPECT_THAT(verdict(cluster, pooled({.idle_time = 0}), {"1 close c"}), HasSubstr("neither a band nor"));
  EXPECT_THAT(verdict(cluster, pooled({.power_off = true}), {"1 close c"}), HasSubstr("idle-time"));
  EXPECT_THAT(verdict(cluster, pooled({.power_off = true}), {"1 close a"}), HasSubstr("it has work"));
  const Policy moving = pooled({.shrink = Shrink::kMove, .power_off = true});
  EXPECT_THAT(verdict(cluster, moving, {"1 close a"}), HasSubstr("it has work"));
  EXPECT_EQ(verdict(cluster, moving, {"1 close a", "2 move web-0 a b"}), "legal");
  EXPECT_EQ(admission(cluster, moving, {"1 close a"}), "admitted");
  EXPECT_EQ(verdict(cluster, pooled({.max = 2}), {"1 close a"}), "legal");
  EXPECT_THAT(verdict(cluster, pooled({.max = 2}), {"1 close a", "1 close b"}), StartsWith("cannot close b"));
  EXPECT_THAT(verdict(cluster, pooled({.max = 1}), {"1 close a", "1 close a"}), HasSubstr("already"));
}

TEST(PoolLimits, SomeNodesAreNeverClosed) {
  const auto closing = [](const std::function<void(Node&)>& change, PowerPool pool = {}) {
    pool.max = 1;
    return verdict(ClusterBuilder("ab").app("hub", "a", 1).node('a', change), pooled(pool), {"1 close a"});
  };
  const auto as_it_is = [](Node& /*node*/) {};
  EXPECT_EQ(closing(as_it_is), "legal");
  EXPECT_THAT(closing(as_it_is, {.critical = {{.names = {"hub-*"}}}}), HasSubstr("critical work"));
  EXPECT_THAT(closing(as_it_is, {.nodes = {"b"}}), HasSubstr("in no pool"));
  EXPECT_THAT(closing([](Node& node) { node.manager = "Karpenter"; }), HasSubstr("another controller"));
  EXPECT_THAT(closing([](Node& node) { node.undisturbed = "marked"; }), HasSubstr("not to be disturbed"));
  EXPECT_THAT(closing([](Node& node) { node.power_info.in_state = 9; }, {.min_on = 10}), HasSubstr("min-on"));
  EXPECT_THAT(closing([](Node& node) { node.vital = "it hosts evenkeel"; }, {.power_off = true}),
              HasSubstr("hosts evenkeel"));
}

TEST(PoolLimits, TheLastNodeThatTakesWaitingWorkStaysOpen) {
  const auto cluster = ClusterBuilder("abc").app("job", "a.", 60);
  const Policy policy = pooled({.idle_time = 0, .power_off = true});
  EXPECT_EQ(verdict(cluster, policy, {"1 close c"}), "legal");
  EXPECT_THAT(verdict(cluster, policy, {"1 close b", "1 close c"}), HasSubstr("job-1 is waiting"));
}

TEST(PoolLimits, StoppingKeepsTheTimersAndTheMinimumAndTakesOnlySpares) {
  const auto cluster = ClusterBuilder("ab").node('b', [](Node& node) {
    as_spare(node);
    node.power_info = {.idle = 100, .in_state = 500};
  });
  const auto stopping = [&](const PowerPool& pool) {
    return verdict(cluster, pooled(pool), {"1 power-off b"});
  };
  EXPECT_EQ(stopping({.min = 1, .idle_time = 100, .min_on = 500, .power_off = true}), "legal");
  EXPECT_THAT(stopping({.idle_time = 101, .power_off = true}), HasSubstr("idle-time"));
  EXPECT_THAT(stopping({.idle_time = 0, .min_on = 501, .power_off = true}), HasSubstr("min-on"));
  EXPECT_THAT(stopping({.idle_time = 0}), HasSubstr("power-off: true"));
  const Policy policy = pooled({.min = 2, .idle_time = 0, .power_off = true});
  EXPECT_THAT(verdict(cluster, policy, {"1 power-off b"}), HasSubstr("for its min"));
  EXPECT_THAT(admission(cluster, policy, {"2 power-off b"}), HasSubstr("for its min"));
  EXPECT_THAT(verdict(cluster, policy, {"1 open b", "1 power-off b"}), HasSubstr("not closed as a spare"));
  const auto in_maintenance = [](Node& node) { node.closure = our_closure(kForMaintenance); };
  EXPECT_THAT(verdict(ClusterBuilder("abc").node('b', in_maintenance), policy, {"1 power-off b"}),
              HasSubstr("not closed as a spare"));
}

TEST(PoolLimits, HoldForANodeThatThePlanDrainsInOrderToStopIt) {
  const auto stopping = [](PowerPool pool) {
    pool.idle_time = 0;
    pool.power_off = true;
    Policy policy = pooled(pool);
    policy.drain = {"a"};
    return verdict(ClusterBuilder("ab").app("hub", "a", 10), policy,
                   {"1 drain a", "2 move hub-0 a b", "3 power-off a"});
  };
  EXPECT_EQ(stopping({.min = 1}), "legal");
  EXPECT_THAT(stopping({.min = 2}), HasSubstr("for its min"));
  EXPECT_THAT(stopping({.critical = {{.names = {"hub-*"}}}}), HasSubstr("critical work"));
  EXPECT_THAT(stopping({.survive = true}), HasSubstr("after a failure"));
}

TEST(PoolLimits, GiveWayToAnOperatorWhoNamesANodeButSafetyDoesNot) {
  const auto cluster = ClusterBuilder("abc").node('c', as_off).app("web", "a", 10);
  Policy policy = pooled({.min = 2, .max = 2, .power_off = true});
  policy.overrides_pools = true;
  EXPECT_EQ(verdict(cluster, policy, {"1 close b", "2 power-off b"}), "legal");
  EXPECT_EQ(admission(cluster, policy, {"1 power-on c"}), "admitted");
  EXPECT_THAT(verdict(cluster, policy, {"1 close a", "2 power-off a"}), HasSubstr("it has work"));
}

TEST(PoolLimits, DoNotApplyToSpareNodesWhereNoPoolIsConfigured) {
  EXPECT_EQ(verdict(ClusterBuilder("ab").node('b', as_spare), {}, {"1 close a", "1 open b"}), "legal");
}

TEST(Survival, APoolKeepsRoomForTheWorkOfAFailedNode) {
  const auto cluster = ClusterBuilder("abcd").app("web", "ab", 60);
  const Policy policy = pooled({.idle_time = 0, .power_off = true, .survive = true});
  EXPECT_EQ(verdict(cluster, policy, {"1 close d"}), "legal");
  EXPECT_THAT(verdict(cluster, policy, {"1 close c", "1 close d"}),
              HasSubstr("work of a and b after a failure"));
  EXPECT_EQ(verdict(cluster, pooled({.idle_time = 0, .power_off = true}), {"1 close c", "1 close d"}),
            "legal");
  EXPECT_EQ(verdict(cluster, pooled({.max = 2, .survive = true}), {"1 close c", "1 close d"}), "legal");
}

TEST(Survival, MovesKeepRoomUnlessADrainOutranksThat) {
  const auto cluster = ClusterBuilder("abc").app("big", "a", 80).app("web", "bb", 30);
  EXPECT_THAT(verdict(cluster, {.survive = Survive::kNode}, {"1 move web-0 b c"}),
              HasSubstr("--survive node"));
  EXPECT_EQ(verdict(cluster, {}, {"1 move web-0 b c"}), "legal");
  EXPECT_EQ(verdict(cluster, {.drain = {"b"}, .survive = Survive::kNode}, {"1 drain b", "2 move web-0 b c"}),
            "legal");
}

TEST(Evictions, KeepToTheLimitsOfTheDeschedulingPolicy) {
  const auto evicting = [](const std::function<void(DeschedulingTasks&)>& change) {
    Cluster cluster = ClusterBuilder("a").app("shop/web", "aa", 1).build();
    change(cluster.descheduling.emplace(DeschedulingTasks{
        .list = {{.workloads = {WorkloadId{0}, WorkloadId{1}}}}, .nodes = NodeSet(1, true)}));
    return verdict_on(cluster, {}, typed({"1 evict shop/web-0 a", "2 evict shop/web-1 a"}));
  };
  EXPECT_EQ(evicting([](DeschedulingTasks& tasks) { tasks.most_per_node = 2; }), "legal");
  EXPECT_THAT(evicting([](DeschedulingTasks& tasks) { tasks.most_per_node = 1; }),
              HasSubstr("for each node"));
  EXPECT_THAT(evicting([](DeschedulingTasks& tasks) { tasks.most_per_prefix = 1; }),
              HasSubstr("each namespace"));
  EXPECT_THAT(evicting([](DeschedulingTasks& tasks) { tasks.nodes = NodeSet(1); }),
              HasSubstr("that node out"));
}

}  // namespace
}  // namespace evenkeel::testing
