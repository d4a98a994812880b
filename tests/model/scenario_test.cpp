#include "model/scenario.h"

#include "model/cost.h"
#include "model/planning_context.h"
#include "model/words.h"
#include "support/cluster_builder.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

/// Each workload as "NAME@NODE", in the cluster's order.
std::vector<std::string> homes_in(const Cluster& cluster) {
  std::vector<std::string> lines;
  for (const Workload& workload : cluster.workloads)
    lines.push_back(workload.name + "@" + (workload.node ? cluster.nodes[*workload.node].name : ""));
  return lines;
}

void on_every_node(Profile& profile) { profile.per_node = true; }

TEST(AScenario, WithoutEditsChangesNothing) {
  const Cluster cluster = ClusterBuilder("ab").app("web", "ab", 10).build();
  EXPECT_TRUE(edited(cluster, Scenario{}) == cluster);
}

TEST(AScenario, AddsOpenCopiesOfANodeAndKeepsEveryTableInStep) {
  Cluster before = ClusterBuilder("abc")
                       .node('a', [](Node& node) { node.labels = {{"host", "a"}, {"rack", "1"}}; })
                       .node('a', [](Node& node) { node.closure = Closure{"cordoned"}; })
                       .app("agent", "a", 5)
                       .with(on_every_node)
                       .app("db", "c", 10)
                       .only_on("ac")
                       .only_on("ac", FilterKind::kPin)
                       .rule(RuleKind::kApart, "hosts")
                       .rule(RuleKind::kSpread, "zones", "001")
                       .build();
  before.descheduling = {.list = {{.workloads = {WorkloadId{1}}, .marks = {{.unowned = {{NodeId{2}, 7}}}}}},
                         .nodes = NodeSet(3, true)};
  const Cluster cluster = edited(before, Scenario{AddNodes{"a"}, AddNodes{"a"}});

  EXPECT_THAT(names_of(cluster, pooled_nodes(PlanningContext(cluster, {}))),
              ElementsAre("a", "a+1", "a+2", "b", "c"));
  EXPECT_THAT(homes_in(cluster), ElementsAre("agent-0@a", "db-0@c"));
  const Node& added = cluster.nodes[NodeId{1}];
  EXPECT_FALSE(added.closure.has_value());
  EXPECT_EQ(added.capacity[kCpu], 95);
  EXPECT_EQ(added.labels, (Labels{{"host", "a+1"}, {"rack", "1"}}));
  const auto listed = [](const auto& table) { return std::vector(table.begin(), table.end()); };
  EXPECT_EQ(listed(cluster.filters[FilterId{0}].allowed), (std::vector{true, true, true, false, true}));
  EXPECT_EQ(listed(cluster.filters[FilterId{1}].allowed), (std::vector{true, false, false, false, true}));
  EXPECT_THAT(listed(cluster.topologies[TopologyId{0}].domain), ElementsAre(0, 3, 4, 1, 2));
  EXPECT_THAT(listed(cluster.topologies[TopologyId{1}].domain), ElementsAre(0, 0, 0, 0, 1));
  const DeschedulingTasks tasks = cluster.descheduling.value_or(DeschedulingTasks{});
  EXPECT_EQ(tasks.nodes.size(), 5);
  EXPECT_EQ(tasks.list.at(0).marks.at(0).unowned.at(NodeId{4}), 7);
}

TEST(AScenario, ThatReplacesANodeIsPlannedAsADrainOntoTheNewOne) {
  const Cluster cluster = ClusterBuilder("ab").app("web", "ab", 60).build();
  EXPECT_THAT(Planned(edited(cluster, Scenario{AddNodes{"a"}, RemoveNode{"b"}}), {}).moves(),
              ElementsAre("1 web-1 b>a+1"));
}

TEST(AScenario, LeavesTheWorkOfAFailedNodeWaiting) {
  const Cluster before =
      ClusterBuilder("ab").app("agent", "a", 1).with(on_every_node).app("web", "ab", 9).build();
  const Cluster cluster = edited(before, Scenario{FailNode{"a"}});
  EXPECT_THAT(homes_in(cluster), ElementsAre("agent-0@a", "web-0@", "web-1@b"));
  EXPECT_EQ(PlanningContext(cluster, {}).role(NodeId{0}).refusal, "unreachable");
}

TEST(AScenario, ScalesAWorkloadUpWithWaitingCopiesAndDownFromTheWaitingOnes) {
  Cluster cluster = ClusterBuilder("ab").app("api", "a.b", 1).app("web", "b", 1).build();
  cluster.descheduling = {.list = {{.workloads = {WorkloadId{2}}}, {.workloads = {WorkloadId{3}}}},
                          .nodes = NodeSet(2, true)};
  EXPECT_THAT(homes_in(edited(cluster, Scenario{ScaleWorkload{"api-0", 1}})),
              ElementsAre("api-0@a", "api-0+1@", "api-1@", "api-2@b", "web-0@b"));
  EXPECT_THAT(homes_in(edited(cluster, Scenario{ScaleWorkload{"api-0", -1}})),
              ElementsAre("api-0@a", "api-2@b", "web-0@b"));
  const auto tasks =
      edited(cluster, Scenario{ScaleWorkload{"api-0", -2}}).descheduling.value_or(DeschedulingTasks{}).list;
  ASSERT_THAT(tasks, SizeIs(1));
  EXPECT_THAT(tasks.front().workloads, ElementsAre(WorkloadId{1}));
}

TEST(AScenario, RefusesUnknownNamesAndSenselessCounts) {
  const Cluster cluster = ClusterBuilder("a").app("web", "a", 1).build();
  for (const Edit& edit :
       Scenario{AddNodes{"z"}, AddNodes{"a", 0}, AddNodes{"a", 10'001}, RemoveNode{"z"}, FailNode{"z"},
                ScaleWorkload{"db-0"}, ScaleWorkload{"web-0", 0}, ScaleWorkload{"web-0", -2}}) {
    EXPECT_THROW(static_cast<void>(edited(cluster, Scenario{edit})), PolicyError);
  }
}

TEST(HourlyCost, IsTheFirstMatchingPriceOfEachNodeThatMustStayOn) {
  const Cluster cluster = ClusterBuilder("abcd")
                              .node('a', [](Node& node) { node.labels = {{"size", "large"}}; })
                              .node('c', [](Node& node) { node.permanent = true; })
                              .app("agent", "abcd", 1)
                              .with(on_every_node)
                              .app("web", "ab", 10)
                              .build();
  const PriceList prices{{parse_selector("size=large"), Money{500}}, {{}, Money{30}}};
  Positions positions = positions_of(cluster);
  const Money before = hourly_cost(cluster, positions, prices);
  EXPECT_EQ(before, Money{560});
  EXPECT_EQ(hourly_cost(cluster, positions, {prices.front()}), Money{500});
  positions[WorkloadId{4}] = NodeId{1};
  EXPECT_EQ(before - hourly_cost(cluster, positions, prices), Money{500});
}

}  // namespace
}  // namespace evenkeel::testing
