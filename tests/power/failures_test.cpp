#include <gmock/gmock.h>

#include "platforms/simulated/simulated.h"
#include "power/powered.h"
#include "service/checked_plan.h"
#include "service/run.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

using platform::Answer;
using platform::PowerCommand;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// The machines behind a simulated cluster, which can misbehave.
struct Rack final : platform::Platform, platform::NodeLifecycle {
  struct Bmc final : platform::PowerDriver {
    Bmc(Rack& own, std::string name) : rack(&own), node(std::move(name)) {}

    [[nodiscard]] bool can(PowerCommand /*order*/) const override { return true; }
    [[nodiscard]] bool is_instant() const override { return true; }
    [[nodiscard]] Answer carry_out(PowerCommand order) const override {
      if (rack->before_order) rack->before_order(order);
      if (rack->dead_bmcs.contains(node)) return {"no answer"};
      Power& power = rack->node(node).power;
      if (order == PowerCommand::kStatus)
        return {.on = power == Power::kOn && !rack->miswired.contains(node),
                .host_name = rack->host_names[node]};
      rack->orders.push_back(std::array{"", "on ", "shut ", "cut "}.at(index(order)) + node);
      if (order == PowerCommand::kCut || !rack->deaf.contains(node))
        power = order == PowerCommand::kOn ? Power::kOn : Power::kUnknown;
      return {};
    }

    Rack* rack;
    std::string node;
  };

  explicit Rack(const ClusterBuilder& builder) : world(builder.build()) {}

  Node& node(const std::string& name) {
    return world.cluster.nodes[world.cluster.find_node(name).value_or(NodeId{})];
  }
  Cluster observe() override {
    if (unreachable) throw Outage("down");
    return world.observe();
  }
  std::string identity() override { return {}; }
  platform::NodeLifecycle* lifecycle() override { return this; }
  std::string objection_to_stopping(const std::string& name) override {
    return platform::objection_to_stopping(observe(), name);
  }
  state::StateStore& state_store() override { return world.state_store(); }
  std::string boot_id(const std::string& name) override { return world.boot_id(name); }
  power::Driver power_driver(const std::string& name) override { return std::make_shared<Bmc>(*this, name); }
  std::vector<Diagnosis> diagnose() override { return {}; }
  std::string dry_run(const Step& /*step*/) override { return {}; }
  std::unique_ptr<platform::Actuator> acquire() override { return world.acquire(); }

  simulated::Simulation world;
  std::vector<std::string> orders;
  std::set<std::string> dead_bmcs;
  std::set<std::string> deaf;
  std::set<std::string> miswired;
  std::map<std::string, std::string> host_names;
  std::function<void(PowerCommand)> before_order;
  bool unreachable = false;
};

class PowerFailures : public ::testing::Test {
 protected:
  /// Nodes a and b, and a job that is held until start_job().
  void SetUp() override { set_up({}); }

  void set_up(const power::PoolDrivers& drivers) {
    auto owned =
        std::make_unique<Rack>(ClusterBuilder("ab").app("job", ".", 60).guarded(ProtectionKind::kUnjudged));
    rack = owned.get();
    platform = std::make_unique<power::Powered>(
        std::move(owned), power::Powered::Setup{policy.pools, {{"p", drivers}}, "", "", clock});
  }

  void start_job() const { rack->world.cluster.profiles[ProfileId{0}].protections.clear(); }

  RunReport apply(const std::function<bool()>& interrupted = platform::Host().interrupted) {
    rack->orders.clear();
    const auto actuator = platform->acquire();
    const execution::ExecutionContext execution{*platform, *actuator, journal,
                                                *clock,    {},        platform::Host().say};
    recovered = service::recover(execution, [] { return false; });
    const service::Planner planner = [](const PlanningContext& context) {
      return service::checked_plan(context);
    };
    service::Observer observer(*platform, policy, clock->now());
    const Plan plan = observer.plan(policy, planner);
    findings.clear();
    for (const Finding& finding : plan.findings) findings += finding.message;
    service::Run run(execution, PlanningContext(observer.cluster(), policy), plan, planner);
    service::drive(run, *clock, interrupted);
    return run.report();
  }

  Policy policy{.goal = Goal::kMend, .pools = {{.name = "p", .idle_time = 0, .power_off = true}}};
  std::shared_ptr<io::ManualClock> clock = std::make_shared<io::ManualClock>(1e9);
  state::Journal journal;
  Rack* rack = nullptr;
  std::unique_ptr<power::Powered> platform;
  std::vector<std::string> recovered;
  std::string findings;
};

TEST_F(PowerFailures, WorkThatLandsBetweenIdleAndOffKeepsItsNodeOn) {
  rack->before_order = [&](PowerCommand /*order*/) {
    rack->world.cluster.workloads[WorkloadId{0}].node = NodeId{0};
  };
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("shut b"));
}

TEST_F(PowerFailures, AFailedListingStopsNothing) {
  const RunReport report = apply([&] {
    rack->unreachable = rack->node("b").closure.has_value();
    return false;
  });
  EXPECT_THAT(rack->orders, IsEmpty());
  EXPECT_THAT(report.shortfall, HasSubstr("down"));
}

TEST_F(PowerFailures, SomeoneElsesDrainIsNeitherStoppedNorLifted) {
  rack->node("a").closure = Closure{"drained"};
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("shut b"));
  start_job();
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("on b"));
  EXPECT_EQ(rack->node("a").closure, Closure{"drained"});
}

TEST_F(PowerFailures, ARestartKeepsIdleTimersAndFinishesABoot) {
  policy.pools.front().idle_time = 100;
  apply();
  clock->sleep(100);
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("shut a", "shut b"));
  start_job();
  rack->deaf = {"a"};
  apply([&] { return !rack->orders.empty(); });
  rack->deaf.clear();
  apply();
  EXPECT_THAT(recovered, ElementsAre("recorded power-on a as done"));
  EXPECT_THAT(rack->orders, ElementsAre("on a"));
  EXPECT_FALSE(rack->node("a").closure);
}

TEST_F(PowerFailures, ANodeThatNeverBootsIsReplacedRetriedQuarantinedAndWelcomeLate) {
  apply();
  start_job();
  rack->deaf = {"a"};
  EXPECT_THAT(apply().shortfall, HasSubstr("has not come up"));
  EXPECT_THAT(rack->orders, ElementsAre("on a", "on b"));

  policy.pools.front().min = 2;
  std::vector<std::size_t> tries;
  for (const double pause : {0, 300, 300, 300, 86'400}) {
    clock->sleep(pause);
    apply();
    tries.push_back(rack->orders.size());
  }
  EXPECT_THAT(tries, ElementsAre(0, 1, 0, 1, 0));
  EXPECT_THAT(findings, HasSubstr("power reset"));
  rack->node("a").power = Power::kOn;
  apply();
  EXPECT_FALSE(rack->node("a").closure);
}

TEST_F(PowerFailures, AnIgnoredShutdownIsForcedOnlyIfConfigured) {
  rack->deaf = {"a"};
  EXPECT_THAT(apply().shortfall, HasSubstr("still on"));
  EXPECT_THAT(rack->orders, ElementsAre("shut a", "shut b"));
  set_up({.force_off = true});
  rack->deaf = {"a"};
  EXPECT_EQ(apply().shortfall, "");
  EXPECT_THAT(rack->orders, ElementsAre("shut a", "shut b", "cut a"));
}

TEST_F(PowerFailures, AShutdownThatAnEarlierRunMayNotHaveSentIsSentBeforeItIsForced) {
  policy.pools.front().nodes = {"a"};
  set_up({.force_off = true});
  rack->deaf = {"a"};
  apply([&] { return !rack->orders.empty(); });
  apply();
  EXPECT_THAT(recovered, ElementsAre("recorded power-off a as failed"));
  EXPECT_THAT(rack->orders, IsEmpty());
}

TEST_F(PowerFailures, ACutThatFailsIsReportedWithItsCause) {
  set_up({.force_off = true});
  rack->deaf = {"a"};
  rack->before_order = [&](PowerCommand order) {
    if (order == PowerCommand::kCut) rack->dead_bmcs = {"a"};
  };
  EXPECT_THAT(apply().shortfall, HasSubstr("no answer"));
}

TEST_F(PowerFailures, ANodeThatIsDisabledAfterThePlanIsNotWoken) {
  apply();
  start_job();
  bool planned = false;
  apply([&] {
    if (!std::exchange(planned, true)) rack->state_store().post(power::kDisabled, {{"a", "yes"}});
    return false;
  });
  EXPECT_THAT(rack->orders, ElementsAre("on b"));
}

TEST_F(PowerFailures, PlanningAgainStopsNoNodeWhoseTimerHasRunOutMeanwhile) {
  policy.pools = {{.name = "p", .nodes = {"c"}, .idle_time = 100, .power_off = true, .survive = false}};
  set_up({});
  rack->world.cluster = ClusterBuilder("abc").app("web", "a", 10).build();
  rack->node("c").capacity[kCpu] = 1;
  policy.drain = {"a"};
  int tries = 0;
  rack->world.fate = [&](Step& /*step*/) {
    clock->sleep(100);
    return platform::Progress{++tries == 1 ? Outcome::kOvertaken : Outcome::kDone};
  };
  EXPECT_GT(apply().replans, 0);
  EXPECT_THAT(rack->orders, IsEmpty());
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("shut c"));
}

TEST_F(PowerFailures, ASlowShutdownGetsNoWorkAndIsWokenOnceItHasEnded) {
  rack->deaf = {"a", "b"};
  apply();
  start_job();
  apply();
  EXPECT_TRUE(rack->node("a").closure && rack->node("b").closure);
  rack->deaf.clear();
  rack->node("a").power = Power::kUnknown;
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("on a"));
}

TEST_F(PowerFailures, ANodeThatIsOpenedWhileItIsOffIsStillWoken) {
  apply();
  rack->node("a").closure.reset();
  start_job();
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("on a"));
}

TEST_F(PowerFailures, TheLastLookHeedsDisableAndTheQuorum) {
  rack->before_order = [&](PowerCommand /*order*/) {
    platform->state_store().post(power::kDisabled, {{"a", "yes"}});
  };
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("shut b"));

  set_up({});
  rack->world.cluster.spare_votes = 2;
  rack->node("a").votes = 1;
  rack->before_order = [&](PowerCommand /*order*/) { rack->world.cluster.spare_votes = 0; };
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("shut b"));
}

TEST_F(PowerFailures, ANodeWhoseBmcDoesNotAnswerStaysOn) {
  rack->dead_bmcs = {"a"};
  EXPECT_THAT(apply().shortfall, HasSubstr("no answer; it stays on"));
  EXPECT_THAT(rack->orders, ElementsAre("shut b"));
}

TEST_F(PowerFailures, TheBmcOfAnotherMachineIsNotUsed) {
  rack->host_names["a"] = "database.example";
  rack->miswired = {"b"};
  const RunReport report = apply();
  EXPECT_THAT(rack->orders, IsEmpty());
  EXPECT_THAT(report.entries[2].note, HasSubstr("belongs to database.example"));
  EXPECT_THAT(report.entries[3].note, HasSubstr("another machine's"));
}

TEST_F(PowerFailures, WhatAPersonSwitchesIsReportedAndLeft) {
  rack->node("b").power = Power::kUnknown;
  apply();
  EXPECT_THAT(findings, HasSubstr("evenkeel did not stop it"));
  rack->node("a").power = Power::kOn;
  apply();
  EXPECT_THAT(findings, HasSubstr("Someone else switched it on"));
  EXPECT_THAT(rack->orders, IsEmpty());
  platform->state_store().post(power::kResets, {{"a", "yes"}});
  apply();
  EXPECT_THAT(rack->orders, ElementsAre("shut a"));
}

TEST(Energy, CountsHoursBootsAndTheWattsThatWereNotDrawn) {
  const auto change = [](std::int64_t minute, Power power, double watts, bool measured = false) {
    return PowerChange{"c", "p", "a", 60 * minute, power, watts, measured};
  };
  const NodeEnergy account =
      energy_accounts({change(0, Power::kStopping, 110, true), change(30, Power::kOff, 10),
                       change(630, Power::kBooting, 90), change(660, Power::kOn, 90)},
                      std::int64_t{60} * 720)
          .front();
  EXPECT_THAT(account.hours, ElementsAre(1, 10, 0, 0.5, 0.5));
  EXPECT_EQ(account.boots, 1);
  EXPECT_DOUBLE_EQ(account.saved_kwh, 1);
  EXPECT_EQ(account.watts_from, "measured");
}

}  // namespace
}  // namespace evenkeel::testing
