#include <fmt/core.h>

#include <cstdlib>

#include "model/words.h"
#include "planner/explain/reasons.h"
#include "platforms/simulated/simulated.h"
#include "search/search.h"
#include "service/checked_plan.h"
#include "support/cluster_builder.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

std::uint64_t random_cases(std::uint64_t quick) {
  return std::getenv("EVENKEEL_FULL_TESTS") != nullptr ? 20 * quick : quick;
}

/// Returns the reasons that these moves would get, each move being a workload and its destination.
std::vector<std::string> reasons_for(const ClusterBuilder& builder,
                                     const std::vector<std::pair<std::string, std::string>>& steps) {
  const Cluster cluster = builder.build();
  std::vector<Action> moves;
  for (const auto& [name, node] : steps) {
    const WorkloadId id = cluster.find_workload(name).value_or(WorkloadId{});
    moves.push_back({.workload = id,
                     .from = cluster.workloads[id].node.value_or(NodeId{}),
                     .node = cluster.find_node(node).value_or(NodeId{})});
  }
  const Table<WorkloadId, planner::Motive> motives(cluster.workloads.size(), planner::Motive::kBalance);
  planner::give_reasons(PlanningContext(cluster, {}), {}, motives, moves);
  std::vector<std::string> reasons;
  reasons.reserve(moves.size());
  for (const Action& move : moves) reasons.push_back(move.reason);
  return reasons;
}

TEST(AReasonForBalance, DoesNotClaimToEvenOutTowardsAFullerNode) {
  ClusterBuilder cluster("abc");
  cluster.app("small", "a", 10).app("rock", "a", 60).app("big", "b", 50).app("stone", "b", 40);
  EXPECT_THAT(reasons_for(cluster, {{"big-0", "c"}, {"small-0", "b"}}),
              ElementsAre("evens out cpu: 90% against 0%", "offsets the departure of big-0 from b"));
}

TEST(AReasonForBalance, NamesNoResourceWhosePeakTheMoveRaises) {
  ClusterBuilder cluster("ab");
  cluster.app("web", "a", 10, 60).app("rock", "a", 20, 0).app("stone", "b", 10, 10);
  EXPECT_THAT(reasons_for(cluster, {{"web-0", "b"}}), ElementsAre("evens out cpu: 30% against 10%"));
}

/// Expects that the move, made at `positions`, does for the metric what its reason says.
void expect_evened(const PlanningContext& context, const Action& move, LoadMetric metric,
                   Positions positions) {
  const Cluster& cluster = context.cluster();
  const auto share = [&](const Positions& where, NodeId node) {
    return share_of(loads(cluster, where, metric)[node], cluster.nodes[node].capacity[metric.resource]);
  };
  const auto extent = [&] {
    return extent_of(cluster, loads(cluster, positions, metric), metric.resource,
                     context.node_set_of(move.from).balanced);
  };
  const Share from = share(positions_of(cluster), move.from);
  const Share to = share(positions_of(cluster), move.node);
  EXPECT_THAT(move.reason, ::testing::EndsWith(fmt::format("{} against {}", percent(from), percent(to))));
  EXPECT_GT(from, to);
  EXPECT_GT(share(positions, move.from), share(positions, move.node));
  const Extent before = extent();
  positions[move.workload] = move.node;
  EXPECT_LE(extent().spread(), before.spread());
  EXPECT_LE(extent().high, before.high);
}

TEST(EveryReasonForBalance, IsTrueOfTheResourceThatItNames) {
  int checked = 0;
  for (std::uint64_t seed = 1; seed <= random_cases(120) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomCase given = random_case(seed);
    const Planned planned(given.read(), given.policy);
    const PlanningContext context(planned.cluster, given.policy);
    Positions positions = positions_of(planned.cluster);
    for (const Action& move : planned.plan.actions) {
      for (const LoadMetric metric : context.balanced()) {
        if (!move.reason.starts_with("evens out " + planned.cluster.resources[metric.resource].name))
          continue;
        expect_evened(context, move, metric, positions);
        ++checked;
      }
      if (move.kind == ActionKind::kMove) positions[move.workload] = move.node;
    }
  }
  EXPECT_GT(checked, 30);
}

TEST(AThresholdOutOfReach, IsNotApproachedByRaisingTheHighestLoad) {
  // The move would even out CPU by more than it unsettles memory, but memory is further apart.
  ClusterBuilder cluster("abc");
  cluster.app("web", "a", 25, 2)
      .only_on("ab")
      .app("rock", "a", 25, 38)
      .fixed()
      .app("stone", "b", 0, 70)
      .fixed();
  cluster.app("pebble", "c", 25, 10).fixed();
  EXPECT_THAT(Planned(cluster, {}).moves(), IsEmpty());
}

TEST(AThresholdOutOfReach, IsNotApproachedByLoweringTheLowestLoad) {
  ClusterBuilder cluster("abc");
  cluster.app("web", "a", 25, 2)
      .only_on("ab")
      .app("rock", "a", 25, 8)
      .fixed()
      .app("stone", "b", 0, 40)
      .fixed();
  cluster.app("pebble", "c", 25, 70).fixed();
  EXPECT_THAT(Planned(cluster, {}).moves(), IsEmpty());
}

TEST(AStoppedSearch, StillGivesTheMostValuableMovesForBalance) {
  const Cluster cluster = ClusterBuilder("abcd").app("big", "aaa", 25).app("small", "aabbbbbbbbb", 5).build();
  search::Signals signals;
  signals.stop = true;
  const Plan plan = service::checked_plan(PlanningContext(cluster, {.max_moves = 2}), {.signals = &signals});
  EXPECT_TRUE(plan.cut_short);
  ASSERT_THAT(plan.actions, SizeIs(2));
  for (const Action& move : plan.actions)
    EXPECT_THAT(cluster.workloads[move.workload].name, StartsWith("big"));
}

TEST(TheBoundOnBalance, AddsUpNodesThatAreOffInDifferentResources) {
  ClusterBuilder cluster("ab");
  cluster.app("busy", "aaaa", 10, 0).app("large", "bbbb", 0, 10);
  const Planned planned(cluster, {});
  EXPECT_THAT(planned.moves(), SizeIs(4));
  // Each resource alone shows only that two moves are needed.
  EXPECT_EQ(planned.plan.fewest_moves, 3);
}

TEST(ALongBalance, KeepsTheRulesAndComesNearItsBound) {
  const std::string nodes = "abcdefghijklmnopqrstuvwxyz";
  ClusterBuilder cluster(nodes);
  for (const char node : nodes) cluster.sized(node, 2000);
  search::Random random(1);
  for (int app = 0; app < 160; ++app) {
    std::string homes;
    for (std::size_t node = random.below(2); node < 13; node += 2) homes += nodes[node];
    cluster.app(fmt::format("app{}", app), homes, 15 + random.below(10), 15 + random.below(10));
    if (app % 3 == 0) cluster.rule(RuleKind::kApart, fmt::format("apart{}", app));
  }
  const Planned planned(cluster, {.max_moves = 1000, .effort = 10});
  EXPECT_THAT(planned.findings(), IsEmpty());
  EXPECT_GE(planned.plan.fewest_moves, 250);
  EXPECT_LE(planned.plan.moves(), planned.plan.fewest_moves.value_or(0) * 115 / 100);
}

Planned under_limits(Cluster cluster, const Policy& policy) {
  impose(policy.house, cluster);
  return {std::move(cluster), policy};
}

TEST(AnOvercommitLimit, IsMendedWithRoomThatTheSamePlanMakes) {
  // Neither guest of node a has room anywhere until a's neighbours have been evened out.
  ClusterBuilder cluster("abc");
  cluster.app("big", "aa", 1, 30).only_on("ab").app("web", "bb", 20, 15).only_on("bc");
  const Planned planned = under_limits(cluster.build(), {.house = {.memory_overcommit = 50}});
  EXPECT_THAT(planned.homes("big"), UnorderedElementsAre('a', 'b'));
}

TEST(AnOvercommitLimit, IsTheReasonForTheMoveThatMendsIt) {
  const Planned planned = under_limits(ClusterBuilder("ab").app("big", "aa", 1, 30).build(),
                                       {.goal = Goal::kMend, .house = {.memory_overcommit = 50}});
  EXPECT_THAT(planned.plan.actions, ::testing::ElementsAre(::testing::Field(
                                        &Action::reason, "mends memory overcommit limit of a")));
}

TEST(EveryPlan, LeavesNothingForASecondPlanUnderAnOvercommitLimit) {
  for (std::uint64_t seed = 1; seed <= random_cases(150); ++seed) {
    RandomCase given = random_case(seed);
    given.policy.house.memory_overcommit = 30 + 10 * static_cast<std::int64_t>(seed % 5);
    Cluster cluster = given.read();
    const Plan plan = under_limits(cluster, given.policy).plan;
    if (plan.cut_short) continue;
    simulated::enact(plan, cluster);
    EXPECT_THAT(under_limits(cluster, given.policy).moves(), IsEmpty()) << seed;
  }
}

}  // namespace
}  // namespace evenkeel::testing
