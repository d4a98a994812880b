#include <fmt/core.h>

#include "formats/json_output.h"
#include "formats/snapshot.h"
#include "report/views.h"
#include "support/cluster_builder.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

constexpr const char* kDedicated = "taints: [{key: dedicated, effect: NoSchedule}]";
constexpr const char* kForDedicated =
    "nodeSelector: {pool: ml}, tolerations: [{key: dedicated, operator: Exists}]";
constexpr const char* kTiny = "containers: [{resources: {requests: {cpu: 50m}}}]";

/// Adds `count` replicas of one CPU, unless `spec` says otherwise.
void fill(Dump& dump, const std::string& app, const std::string& node, int count,
          const std::string& spec = "") {
  for (int at = 0; at < count; ++at) dump.pod(fmt::format("{}-{}{}", app, node, at), node, spec);
}

/// Two general nodes at 75%, and two dedicated ones with so many pods each.
Dump two_pools(int on_c, int on_d) {
  Dump dump;
  dump.node("a", "pool: web")
      .node("b", "pool: web")
      .node("c", "pool: ml", kDedicated)
      .node("d", "pool: ml", kDedicated);
  fill(dump, "web", "a", 12);
  fill(dump, "web", "b", 12);
  fill(dump, "train", "c", on_c, kForDedicated);
  fill(dump, "train", "d", on_d, kForDedicated);
  return dump;
}

std::vector<std::string> sets_in(const Cluster& cluster, const Policy& policy = {}) {
  const PlanningContext context(cluster, policy);
  std::vector<std::string> sets;
  for (const BalanceGroup& set : context.node_sets()) {
    sets.push_back(set.name + ":");
    for (const NodeId id : set.open) sets.back() += cluster.nodes[id].name;
  }
  return sets;
}

TEST(NodeSets, PoolsThatShareNoWorkAreNotComparedWithEachOther) {
  const Planned planned(two_pools(5, 5).read(), {});
  EXPECT_THAT(sets_in(planned.cluster), ElementsAre("pool=ml:cd", "pool=web:ab"));
  EXPECT_THAT(planned.moves(), IsEmpty());
  EXPECT_EQ(planned.findings(), "");
}

TEST(NodeSets, EachIsEvenedOutByItself) {
  const Planned planned(two_pools(6, 0).read(), {});
  EXPECT_EQ(planned.plan.moves(), 3);
  EXPECT_EQ(planned.findings(), "");
  const PlanningContext context(planned.cluster, {});
  EXPECT_THAT(report::as_text(report::plan_view(context, planned.plan), false),
              AllOf(HasSubstr("cpu 37.5 → 0"), HasSubstr("own spread: pool=ml and pool=web")));
}

TEST(NodeSets, ASmallPodThatToleratesEverythingJoinsNone) {
  Dump dump = two_pools(5, 5);
  fill(dump, "agent", "a", 2, fmt::format("tolerations: [{{operator: Exists}}], {}", kTiny));
  EXPECT_THAT(sets_in(dump.read()), ElementsAre("pool=ml:cd", "pool=web:ab"));
}

TEST(NodeSets, RealWorkThatMayRunOnBothJoinsThem) {
  Dump dump = two_pools(5, 5);
  fill(dump, "batch", "a", 3, "tolerations: [{operator: Exists}]");
  EXPECT_THAT(sets_in(dump.read()), ElementsAre(":abcd"));
}

TEST(NodeSets, ALightlyLoadedClusterIsOneSet) {
  Dump dump;
  dump.node("a").node("b").node("c", "pool: web");
  fill(dump, "web", "a", 3, kTiny);
  fill(dump, "api", "c", 2, fmt::format("nodeSelector: {{pool: web}}, {}", kTiny));
  EXPECT_THAT(sets_in(dump.read()), ElementsAre(":abc"));
}

TEST(NodeSets, AControlPlaneIsNoSetAndCountsInNoSpread) {
  Dump dump = two_pools(5, 5).node("m", "", "taints: [{key: control-plane, effect: NoSchedule}]");
  fill(dump, "agent", "a", 2, fmt::format("tolerations: [{{operator: Exists}}], {}", kTiny));
  const Cluster cluster = dump.read();
  EXPECT_THAT(sets_in(cluster), ElementsAre("pool=ml:cd", "pool=web:ab"));
  const PlanningContext context(cluster, {});
  EXPECT_LT(report::widest_spread(context, balanced_loads(context, positions_of(cluster)), 0), kPoint);
}

TEST(NodeSets, GroupByAndASelectorTakePrecedence) {
  const Cluster cluster = two_pools(5, 5).node("e", "zone: x").read();
  EXPECT_THAT(sets_in(cluster, {.group_by = "zone"}), ElementsAre("no zone:abcd", "zone=x:e"));
  EXPECT_THAT(sets_in(cluster, {.selector = "pool=ml"}), ElementsAre(":cd"));
  EXPECT_THAT(sets_in(cluster), ElementsAre("nodes like a:abe", "pool=ml:cd"));
}

TEST(NodeSets, ADrainMayStillCrossThem) {
  Dump dump = two_pools(5, 5);
  fill(dump, "agent", "c", 2, fmt::format("tolerations: [{{operator: Exists}}], {}", kTiny));
  const Planned planned(dump.read(), {.drain = {"c", "d"}});
  EXPECT_EQ(planned.plan.moves(), 2);
}

TEST(NodeSets, OutlastASnapshotWhoseAnonymousFormNamesNoLabelOrOwner) {
  Cluster cluster = two_pools(5, 5).read();
  EXPECT_THAT(sets_in(read_text(formats::snapshot_json(cluster))), ElementsAre("pool=ml:cd", "pool=web:ab"));
  formats::anonymize(cluster);
  EXPECT_EQ(sets_in(cluster).size(), 2);
  EXPECT_THAT(formats::snapshot_json(cluster), Not(AnyOf(HasSubstr("=ml"), HasSubstr("train"))));
}

}  // namespace
}  // namespace evenkeel::testing
