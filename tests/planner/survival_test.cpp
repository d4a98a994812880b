#include <gmock/gmock.h>

#include "check/checker.h"
#include "model/failures.h"
#include "model/words.h"
#include "planner/planner.h"
#include "platforms/simulated/simulated.h"
#include "search/random.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

using ::testing::HasSubstr;

Policy surviving(std::string_view what, Goal goal = Goal::kPack) {
  Policy policy{.goal = goal, .max_load = kFull, .effort = 5};
  EXPECT_TRUE(parse_survive(what, policy));
  return policy;
}

/// `zones` has a digit for each node.
Cluster in_zones(Cluster cluster, std::string_view zones) {
  for (const NodeId id : cluster.nodes.ids()) cluster.nodes[id].labels = {{"zone", {zones[index(id)]}}};
  return cluster;
}

std::string nodes_left_in_use(const Planned& planned) {
  const NodeSet used = nodes_in_use(planned.cluster, positions_after(planned.cluster, planned.plan));
  std::string names;
  for (const NodeId id : used.ids()) names += used[id] ? planned.cluster.nodes[id].name : "";
  return names;
}

std::string casualties_of(const Cluster& cluster, std::string_view what) {
  std::string text;
  for (const Casualties& own : planner::status_of({cluster, surviving(what, Goal::kMend)}).casualties) {
    text += join(names_of(cluster, own.failure), "") + " " + join(names_of(cluster, own.workloads), ",") +
            ": " + own.cause + "\n";
  }
  return text;
}

TEST(SurviveSets, PacksOntoAsManyMoreNodesAsMayFail) {
  const Cluster cluster = ClusterBuilder("abcdef").app("web", "abcdef", 15).build();
  EXPECT_EQ(nodes_left_in_use({cluster, surviving("node")}).size(), 2);
  EXPECT_EQ(nodes_left_in_use({cluster, surviving("2")}).size(), 3);
  EXPECT_EQ(nodes_left_in_use({cluster, surviving("3")}).size(), 4);
}

TEST(SurviveSets, KeepsANodeInASecondZone) {
  const Cluster cluster = in_zones(ClusterBuilder("abcd").app("web", "aaabbbc", 12).build(), "1122");
  EXPECT_EQ(nodes_left_in_use({cluster, surviving("node")}), "ab");
  const Planned planned(cluster, surviving("zone"));
  EXPECT_THAT(nodes_left_in_use(planned), ::testing::AnyOf("ac", "bc"));
  EXPECT_EQ(planned.findings(), "");
}

TEST(SurviveSets, TheCheckerRefusesAPlanThatLeavesOneZone) {
  const Cluster cluster = in_zones(ClusterBuilder("abc").app("web", "abc", 20).build(), "112");
  const Plan plan{.actions = {{.workload = WorkloadId{2}, .from = NodeId{2}, .node = NodeId{0}}}};
  EXPECT_TRUE(check::check_plan({cluster, surviving("node")}, plan).empty());
  EXPECT_THAT(check::check_plan({cluster, surviving("zone")}, plan).at(0).message,
              HasSubstr("--survive zone"));
}

TEST(SurviveSets, APackingDoesNotCountAnEmptyNodeAsRoom) {
  const Cluster cluster = ClusterBuilder("abc").app("web", "aaabbb", 25).build();
  const Planned packed(cluster, surviving("node"));
  EXPECT_EQ(nodes_left_in_use(packed) + packed.findings(), "abc");
  EXPECT_EQ(Planned(cluster, surviving("node", Goal::kMend)).plan.moves(), 0);
}

TEST(SurviveSets, NamesWhatWouldStayDown) {
  const Cluster cluster =
      in_zones(ClusterBuilder("abc").app("db", "a", 10).only_on("ab").app("web", "c", 10).build(), "112");
  EXPECT_EQ(casualties_of(cluster, "node"), "");
  EXPECT_EQ(casualties_of(cluster, "zone"), "ab db-0: no node is left that suits its only ab\n");
}

TEST(SurviveSets, RefusesALabelThatNoNodeHasAndTooManyCombinations) {
  const Cluster cluster = ClusterBuilder("abcdefghijklmnopqrstuvwxyz").app("web", "a", 10).build();
  EXPECT_THROW(static_cast<void>(Planned(cluster, surviving("zome"))), PolicyError);
  EXPECT_THROW(static_cast<void>(Planned(cluster, surviving("13"))), PolicyError);
  Policy policy;
  for (const char* bad : {"", "-1", "1.5", "zone=a", "99999999999999999999"})
    EXPECT_FALSE(parse_survive(bad, policy));
}

/// Some of the apps have a failover of their own, with ranks, or need no room.
Cluster random_failover_cluster(search::Random& random) {
  const std::string nodes = std::string("abcdefg").substr(0, 4 + random.below(4));
  ClusterBuilder builder(nodes);
  const auto some_nodes = [&](std::uint32_t count) {
    std::string chosen;
    while (chosen.size() < count) chosen += nodes[random.below(static_cast<std::uint32_t>(nodes.size()))];
    return chosen;
  };
  for (int app = 0; app < 4; ++app) {
    builder.app("app" + std::to_string(app), some_nodes(1 + random.below(3)), 5 + random.below(25),
                random.below(20));
    if (random.one_in(4)) builder.rule(RuleKind::kApart, "apart" + std::to_string(app));
    if (random.one_in(3)) builder.prefers(some_nodes(2));
    builder.with([&](Profile& profile) {
      if (random.one_in(2)) return;
      Failover& failover = profile.failover.emplace();
      for (const Preference& own : profile.preferences) failover.ranks.push_back(own.filter);
      if (random.one_in(3)) failover = {.unmanaged = "nothing restarts it", .needs_room = random.one_in(2)};
    });
  }
  return in_zones(builder.build(), "1122331");
}

TEST(SurviveSets, EveryPlanPassesTheCheckerAndLeavesNothingForASecond) {
  for (std::uint64_t seed = 1; seed <= 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    search::Random random(seed);
    Cluster cluster = random_failover_cluster(random);
    const Policy policy = surviving(random.pick(std::vector<std::string>{"node", "2", "zone"}),
                                    random.pick(std::vector{Goal::kMend, Goal::kBalance, Goal::kPack}));
    const Planned first(cluster, policy);
    EXPECT_FALSE(first.plan.cut_short);
    simulated::enact(first.plan, cluster);
    EXPECT_EQ(Planned(cluster, policy).plan.moves(), 0);
  }
}

}  // namespace
}  // namespace evenkeel::testing
