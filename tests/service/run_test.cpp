#include "service/run.h"

#include <gmock/gmock.h>

#include "platforms/simulated/simulated.h"
#include "service/checked_plan.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

using platform::Progress;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Runs a plan on a simulated cluster, in virtual time.
struct Trial {
  Trial(const ClusterBuilder& builder, Policy given) : world(builder.build()), policy(std::move(given)) {}

  RunReport run(const std::function<bool()>& interrupted = platform::Host().interrupted) {
    const service::Observer observer(world, policy, clock.now());
    const PlanningContext context(observer.cluster(), policy);
    const auto actuator = world.acquire();
    const auto planner = [](const PlanningContext& fresh) { return service::checked_plan(fresh); };
    service::Run running(
        {world, *actuator, journal, clock, pace, [&](const std::string& line) { said += line + "\n"; }},
        context, planner(context), planner);
    service::drive(running, clock, interrupted);
    return running.report();
  }

  /// Changes the cluster once, as the first move ends.
  void meanwhile(const std::function<void(Cluster&)>& change) {
    world.fate = [this, change, done = false](Step& /*step*/) mutable {
      if (!std::exchange(done, true)) change(world.cluster);
      return Progress{Outcome::kDone};
    };
  }

  [[nodiscard]] std::string homes() const {
    std::string letters;
    for (const Workload& workload : world.cluster.workloads) {
      letters += workload.node ? world.cluster.nodes[*workload.node].name : ".";
    }
    return letters;
  }

  simulated::Simulation world;
  Policy policy;
  io::ManualClock clock;
  state::Journal journal;
  platform::Pace pace;
  std::string said;
};

ClusterBuilder paced_web() { return ClusterBuilder("abc").app("web", "aaa", 20).budget(1); }

TEST(Run, RecordsEachIntentBeforeItActs) {
  Trial trial(paced_web(), {.drain = {"a"}});
  trial.world.fate = [&](Step& step) {
    const auto open = trial.journal.unfinished("");
    EXPECT_THAT(open, ::testing::ElementsAre(::testing::Field(&Entry::step, step)));
    return Progress{Outcome::kDone};
  };
  const RunReport report = trial.run();
  EXPECT_EQ(report.shortfall, "");
  EXPECT_EQ(report.moves(Outcome::kDone), 3);
  EXPECT_EQ(trial.journal.latest(10).size(), 4);
  EXPECT_THAT(trial.journal.unfinished(""), IsEmpty());
}

TEST(Run, SettlesBetweenWavesAndNotAfterTheLast) {
  Trial trial(paced_web(), {.drain = {"a"}});
  trial.pace.settle = 100;
  EXPECT_EQ(trial.run().shortfall, "");
  EXPECT_NEAR(trial.clock.now(), 220, 10);
}

TEST(Run, KeepsToItsLimitOfMovesAtOnce) {
  Trial trial(ClusterBuilder("ab").app("web", "aaaaa", 10), {.drain = {"a"}});
  trial.pace.parallel = 2;
  std::size_t most = 0;
  trial.world.fate = [&](Step& /*step*/) {
    most = std::max(most, trial.journal.unfinished("").size());
    return Progress{Outcome::kDone};
  };
  EXPECT_EQ(trial.run().moves(Outcome::kDone), 5);
  EXPECT_EQ(most, 2);
}

TEST(Run, PlansAgainWhenATargetCloses) {
  Trial trial(paced_web(), {.goal = Goal::kMend, .drain = {"a"}});
  trial.meanwhile([](Cluster& cluster) { cluster.nodes[NodeId{1}].closure = Closure{"cordoned"}; });
  const RunReport report = trial.run();
  EXPECT_EQ(report.shortfall, "");
  EXPECT_EQ(report.replans, 1);
  EXPECT_LE(std::ranges::count(trial.homes(), 'b'), 1);
}

TEST(Run, DoesNotFillATargetThatHasGrownBeyondMaxLoad) {
  Trial trial(ClusterBuilder("ab").app("web", "aaaa", 20).budget(1).app("z", "b", 1).fixed(), {});
  trial.meanwhile([](Cluster& cluster) {
    cluster.profiles[cluster.workloads[WorkloadId{4}].profile].requests.front().amount = 55;
  });
  EXPECT_EQ(trial.run().moves(Outcome::kDone), 1);
  EXPECT_THAT(trial.said, HasSubstr("beyond --max-load"));
}

TEST(Run, SplitsAWaveWhoseBudgetHasShrunk) {
  Trial trial(ClusterBuilder("ab").app("web", "aaaa", 10).budget(2), {.drain = {"a"}});
  trial.meanwhile([](Cluster& cluster) { cluster.budgets[BudgetId{0}].per_wave = 1; });
  const RunReport report = trial.run();
  EXPECT_EQ(report.replans, 0);
  EXPECT_EQ(trial.homes(), "bbbb");
  EXPECT_GE(report.entries.back().begun, report.entries[3].ended);
}

TEST(Run, GivesUpOnABudgetThatStaysSpent) {
  Trial trial(paced_web(), {.drain = {"a"}});
  trial.meanwhile([](Cluster& cluster) { cluster.budgets[BudgetId{0}].per_wave = 0; });
  EXPECT_THAT(trial.run().shortfall, HasSubstr("drain of a is incomplete"));
  EXPECT_GE(trial.clock.now(), trial.pace.step_timeout);
}

TEST(Run, StopsAfterRepeatedFailures) {
  Trial trial(ClusterBuilder("ab").app("web", "aaaaaa", 10).budget(1), {.drain = {"a"}});
  trial.world.fate = [](Step& step) { return Progress{Outcome::kFailed, "no", "", {step.workload}}; };
  const RunReport report = trial.run();
  EXPECT_EQ(report.moves(Outcome::kFailed), 3);
  EXPECT_THAT(report.shortfall, HasSubstr("keep failing"));
}

TEST(Run, StopsAfterRepeatedMisses) {
  Trial trial(paced_web(), {});
  trial.world.fate = [](Step& step) {
    step.node = step.from;
    return Progress{Outcome::kMissed};
  };
  const RunReport report = trial.run();
  EXPECT_EQ(report.moves(Outcome::kMissed), 2);
  EXPECT_THAT(report.shortfall, HasSubstr("landing elsewhere"));
}

TEST(Run, PlansAgainOnlyWithinWhatWasApproved) {
  Trial trial(ClusterBuilder("ab").app("web", "aaaaaaaaaaaaaaaaaa", 5).budget(1).app("z", "b", 70).fixed(),
              {});
  trial.world.fate = [&, first = true](Step& step) mutable {
    if (!std::exchange(first, false)) return Progress{Outcome::kDone};
    trial.world.cluster.profiles[trial.world.cluster.workloads[WorkloadId{18}].profile]
        .requests.front()
        .amount = 0;
    step.node = step.from;
    return Progress{Outcome::kMissed};
  };
  const RunReport report = trial.run();
  EXPECT_EQ(std::ssize(report.entries), report.planned_moves + service::spare_moves(report.planned_moves));
  EXPECT_THAT(report.shortfall, HasSubstr("more moves than were approved"));
}

TEST(Run, RidesOutAShortOutageButNotALongOne) {
  for (const double length : {100, 1000}) {
    Trial trial(paced_web(), {.drain = {"a"}});
    trial.world.fate = [&](Step& /*step*/) {
      if (trial.clock.now() < length) throw Outage("down");
      return Progress{Outcome::kDone};
    };
    EXPECT_EQ(trial.run().shortfall.empty(), length == 100);
    EXPECT_EQ(trial.journal.unfinished("").size(), length == 100 ? 0 : 1);
  }
}

TEST(Run, StartsNothingMoreOnceInterrupted) {
  Trial trial(paced_web(), {.drain = {"a"}});
  const RunReport report = trial.run([&] { return trial.homes() != "aaa"; });
  EXPECT_EQ(report.moves(Outcome::kDone), 1);
  EXPECT_EQ(report.shortfall, "it was interrupted");
}

TEST(Cooldown, HoldsARecentMoverExceptForADrain) {
  Trial trial(ClusterBuilder("ab").app("web", "aa", 30), {.cooldown = 60});
  trial.world.past.moved_at = {{"web-0", -59}, {"web-1", -10}};
  EXPECT_EQ(trial.run().planned_moves, 0);
  trial.clock.sleep(1);
  EXPECT_EQ(trial.run().planned_moves, 1);
  EXPECT_EQ(trial.homes(), "ba");
  trial.policy.drain = {"b"};
  EXPECT_EQ(trial.run().planned_moves, 1);
}

}  // namespace
}  // namespace evenkeel::testing
