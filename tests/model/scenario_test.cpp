#include "model/scenario.h"

#include <fmt/core.h>

#include "model/planning_context.h"
#include "model/questions/prices.h"
#include "support/cluster_builder.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

Cluster assuming(const Scenario& scenario, Cluster cluster, const Prices& prices = {}) {
  assume(scenario, prices, cluster);
  return cluster;
}

std::vector<std::string> homes_in(const Cluster& cluster) {
  std::vector<std::string> homes;
  for (const Workload& workload : cluster.workloads)
    homes.push_back(workload.name + " " + (workload.node ? cluster.nodes[*workload.node].name : "waits"));
  return homes;
}

std::vector<std::string> fates_in(const Planned& planned) {
  std::vector<std::string> fates;
  for (const auto& [workload, node, reason] : planned.plan.waiting)
    fates.push_back(fmt::format("{} {}: {}", planned.cluster.title(workload),
                                node ? planned.cluster.nodes[*node].name : "-", reason));
  return fates;
}

constexpr const char* kOfDaemons = "ownerReferences: [{kind: DaemonSet, name: agent}]";

TEST(AScenario, WithoutEditsChangesNothing) {
  const Cluster cluster = random_case(3).read();
  EXPECT_TRUE(assuming({}, cluster) == cluster);
}

TEST(AScenario, LeavesWaitingWhatWouldRestartAndNamesWhatIsLost) {
  Dump dump;
  dump.node("a", "zone: x")
      .node("b", "zone: x")
      .node("c", "zone: y")
      .pod("web-0", "a")
      .pod("agent-0", "a", "", kOfDaemons)
      .pod("bare-0", "b", "", "ownerReferences: []")
      .pod("db-0", "b", "volumes: [{persistentVolumeClaim: {claimName: data}}]")
      .object("kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: data}")
      .object(
          "kind: PersistentVolume, metadata: {name: data}, spec: {nodeAffinity: {required: "
          "{nodeSelectorTerms: "
          "[{matchExpressions: [{key: zone, operator: In, values: [x]}]}]}}}");
  const Cluster without_zone = assuming({.lose = {"zone=x"}}, dump.read());
  EXPECT_THAT(homes_in(without_zone), ElementsAre("default/web-0 waits"));
  EXPECT_THAT(without_zone.lost,
              ElementsAre(LostWork{"default/bare-0", "", "no controller would recreate it"},
                          LostWork{"default/db-0", "default/db", "its volume is on b"}));
  EXPECT_THAT(without_zone.assumes, ElementsAre("--lose zone=x"));
  EXPECT_THAT(fates_in(Planned(assuming({.lose = {"b"}}, dump.read()), {.goal = Goal::kMend})),
              ElementsAre("default/db-0 a: fits now"));
}

TEST(AScenario, AddsNodesWithTheModelsLabelsTaintsAndPerNodePodsButNotItsName) {
  Dump dump;
  dump.node("a", "zone: x, gpu: big")
      .node("b", "zone: y", "taints: [{key: k, effect: NoSchedule}]")
      .pod("agent-0", "a", "", kOfDaemons)
      .pod("tied-0", "a", "nodeSelector: {host: a}")
      .pod("gpu-0", "a", "nodeSelector: {gpu: big}");
  const Cluster cluster = assuming({.add_nodes = {{"a", 2}, {"b", 1}}}, dump.read());
  const auto allowed_for = [&](const std::string& pod) {
    std::string names;
    for (const NodeId id : cluster.nodes.ids()) {
      const auto& filters =
          cluster.profile_of(cluster.find_workload("default/" + pod).value_or(WorkloadId{99})).filters;
      if (std::ranges::all_of(filters, [&](FilterId own) { return cluster.filters[own].allowed[id]; }))
        names += cluster.nodes[id].name + " ";
    }
    return names;
  };
  EXPECT_EQ(allowed_for("tied-0"), "a ");
  EXPECT_EQ(allowed_for("gpu-0"), "a a+1 a+2 ");
  EXPECT_THAT(homes_in(cluster), Contains("default/agent-0@a+2 a+2"));
}

TEST(AScenario, KeepsANewNodeInTheZoneOfItsModelEvenIfThatIsAloneThere) {
  const auto apart_by = [](const char* key) {
    const std::string rule = fmt::format(
        "affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: "
        "[{{labelSelector: {{matchLabels: {{app: web}}}}, topologyKey: {}}}]}}}}",
        key);
    const Cluster cluster = Dump()
                                .node("a", "zone: x")
                                .node("b", "zone: y")
                                .pod("web-0", "a", rule)
                                .pod("web-1", "b", rule)
                                .read();
    return fates_in(Planned(assuming({.add_nodes = {{"a", 1}}, .scale = {{"web", 3}}}, cluster), {}));
  };
  EXPECT_THAT(apart_by("kubernetes.io/hostname"), ElementsAre("default/web+3 a+1: fits now"));
  EXPECT_THAT(apart_by("zone"), ElementsAre(StartsWith("default/web+3 -: no node has room: anti-affinity")));
}

TEST(AScenario, ScalesDownFromTheWaitingReplicas) {
  const Cluster cluster = Dump().node("a").pod("web-0", "").pod("web-1", "a").pod("web-2", "a").read();
  EXPECT_THAT(homes_in(assuming({.scale = {{"default/web", 2}}}, cluster)),
              ElementsAre("default/web-1 a", "default/web-2 a"));
  EXPECT_THAT(homes_in(assuming({.scale = {{"default/web", 0}}}, cluster)), IsEmpty());
}

TEST(AScenario, NamesTheNearestToAnUnknownName) {
  const Cluster cluster = Dump().node("worker", "topology.io/zone: a").pod("web-0", "worker").read();
  const auto error_for = [&](const Scenario& scenario) -> std::string {
    try {
      assuming(scenario, cluster,
               {.catalog = std::make_shared<const Catalog>(Catalog{{.name = "m5.large"}})});
    } catch (const PolicyError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(error_for({.lose = {"wroker"}}), HasSubstr("nearest is worker"));
  EXPECT_THAT(error_for({.lose = {"zone=a"}}), HasSubstr("nearest is topology.io/zone=a"));
  EXPECT_THAT(error_for({.lose = {"worker"}}), HasSubstr("no node would be left"));
  EXPECT_THAT(error_for({.add_nodes = {{"m5.larg", 1}}}), HasSubstr("nearest is m5.large"));
  EXPECT_THAT(error_for({.scale = {{"default/wbe", 1}}}), HasSubstr("nearest owner is default/web"));
}

TEST(WaitingWork, IsToldWhenItFitsOrWhatItLacks) {
  const Planned planned(ClusterBuilder("ab")
                            .app("agent", "ab", 10)
                            .fixed()
                            .app("web", "ab", 30)
                            .app("big", ".", 80)
                            .app("huge", ".", 95),
                        {.goal = Goal::kMend});
  ASSERT_EQ(planned.plan.moves(), 1);
  const std::string emptied = planned.cluster.nodes[planned.plan.actions.front().from].name;
  EXPECT_THAT(fates_in(planned),
              ElementsAre("big-0 " + emptied + ": fits after wave 1",
                          HasSubstr("-: needs 95; the most that any node can free is 90")));
}

TEST(ABill, HasNoTotalWhileANodeInUseHasNoPrice) {
  Cluster cluster = ClusterBuilder("abc").app("web", "ab", 10).build();
  attach_prices({.nodes = {{{"a"}, {}, 5}, {{"c"}, {}, 9}}}, cluster);
  const Bill partial = bill_for(PlanningContext(cluster, {}), positions_of(cluster));
  EXPECT_EQ(partial.total(), std::nullopt);
  EXPECT_THAT(partial.unpriced, ElementsAre(NodeId{1}));
  attach_prices({.nodes = {{{"a"}, {}, 5}, {{"*"}, {}, 7}}}, cluster);
  EXPECT_EQ(bill_for(PlanningContext(cluster, {}), positions_of(cluster)).total(), 12);
}

}  // namespace
}  // namespace evenkeel::testing
