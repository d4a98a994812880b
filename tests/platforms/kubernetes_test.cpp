#include <fmt/core.h>

#include "planner/planner.h"
#include "platforms/kubernetes/decode/quantity.h"
#include "support/cluster_builder.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

constexpr Amount kGiB = Amount{1} << 30;

WorkloadId first_pod(const Cluster& cluster) {
  return cluster.find_workload("default/web-0").value_or(WorkloadId{99});
}

/// The nodes, other than its own, that would take web-0.
std::string takers(const Dump& dump, const Policy& policy = {}) {
  const Cluster cluster = dump.read();
  std::string names;
  const Explanation explanation = planner::explain(PlanningContext(cluster, policy), {}, "web-0");
  for (const NodeId node : explanation.options.value_or(FitResult{}).possible)
    names += cluster.nodes[node].name;
  return names;
}

/// What holds web-0 on node a.
std::string hold(const Dump& dump, const Policy& policy = {}) {
  const Cluster cluster = dump.read();
  return describe(PlanningContext(cluster, policy).holds(first_pod(cluster), NodeId{0}));
}

Amount request(const std::string& spec, const std::string& status = "", ResourceId resource = kCpu) {
  const Cluster cluster = Dump().node("a").pod("web-0", "a", spec, "", status).read();
  return cluster.profile_of(first_pod(cluster)).request(resource);
}

std::string asks(const std::string& cpu, const std::string& more = "") {
  return fmt::format("{{name: c, resources: {{requests: {{cpu: {}}}}}, {}}}", cpu, more);
}

std::string required(const std::string& kind, const std::string& value) {
  return fmt::format("affinity: {{{}: {{requiredDuringSchedulingIgnoredDuringExecution: {}}}}}", kind, value);
}

std::string to_app(const std::string& app, const std::string& key, const std::string& more = "") {
  return fmt::format("{{labelSelector: {{matchLabels: {{app: {}}}}}, topologyKey: {}, {}}}", app, key, more);
}

/// Zones x, x, y and none.
Dump zoned() {
  return Dump().node("a", "zone: x").node("b", "zone: x, size: 4").node("c", "zone: y, size: 8").node("d");
}
Dump with_sibling() { return Dump().node("a").pod("web-1", "a"); }

TEST(Quantities, FollowTheApisGrammar) {
  const auto units = [](std::string_view text) {
    return kubernetes::to_amount("memory", kubernetes::parse_quantity(text).value_or(0));
  };
  EXPECT_EQ(units("1.5Gi"), 3 * kGiB / 2);
  EXPECT_EQ(units("12E6"), 12'000'000);
  EXPECT_EQ(units("+2k"), 2000);
  EXPECT_EQ(units(".5M"), 500'000);
  EXPECT_EQ(units("100m"), 1);
  EXPECT_EQ(units("1E"), kLargestAmount);
  EXPECT_EQ(units("99999999999999999999999999Ei"), kLargestAmount);
  for (const char* bad : {"", "1K", "Gi", "1 ", "1e", "1.2.3", "1ki", "0x10"})
    EXPECT_FALSE(kubernetes::parse_quantity(bad)) << bad;
}

TEST(Requests, AreSummedExactlyAndRoundedOnce) {
  EXPECT_EQ(request("containers: [" + asks("500u") + ", " + asks("500u") + "]"), 1);
}

TEST(Requests, CountSidecarsBesideLaterInitContainersAndOverheadLast) {
  const std::string sidecar = asks("2", "restartPolicy: Always");
  EXPECT_EQ(request("initContainers: [" + sidecar + ", " + asks("4") + "], overhead: {cpu: 500m}"), 6500);
  EXPECT_EQ(request("initContainers: [" + asks("4") + ", " + sidecar + "]"), 4000);
  EXPECT_EQ(request("initContainers: [" + sidecar + "]"), 3000);
}

TEST(Requests, TakePodLevelFiguresAndLoneLimits) {
  EXPECT_EQ(request("resources: {requests: {cpu: 3}}, overhead: {cpu: 1}"), 4000);
  EXPECT_EQ(request("containers: [{resources: {limits: {memory: 2Gi}}}]", "", kMemory), 2 * kGiB);
}

TEST(Requests, HoldTheLargerSizeDuringAResizeUnlessItIsInfeasible) {
  const std::string status = "containerStatuses: [" + asks("2", "allocatedResources: {cpu: 3}") + "]";
  EXPECT_EQ(request("containers: [" + asks("1") + "]", status), 3000);
  EXPECT_EQ(request("containers: [" + asks("9") + "]", status), 9000);
  EXPECT_EQ(request("containers: [" + asks("9") + "]",
                    status + ", conditions: [{type: PodResizePending, reason: Infeasible}]"),
            3000);
}

TEST(Capacity, CoversSlotsAndExtendedResourcesButNotFinishedPods) {
  Dump dump = Dump().node("a").node("b");
  dump.object("kind: Node, metadata: {name: c}, status: {allocatable: {cpu: 4, pods: 1, gpu: 1}}")
      .pod("done-0", "c", "", "", "phase: Succeeded");
  dump.object("kind: Node, metadata: {name: d}, status: {allocatable: {cpu: 4, pods: 1, gpu: 1}}")
      .pod("other-0", "d");
  EXPECT_EQ(takers(dump.pod("web-0", "a", "containers: [{resources: {requests: {gpu: 1}}}]")), "c");
}

TEST(Taints, EachNeedAToleration) {
  const auto with = [](const std::string& toleration) {
    Dump dump = Dump().node("a").node("b", "", "taints: [{key: k, value: v, effect: NoSchedule}]");
    dump.node("c", "", "taints: [{key: k, value: w, effect: NoExecute}]")
        .node("d", "", "taints: [{key: k, effect: PreferNoSchedule}]");
    return takers(
        dump.node("e", "", "unschedulable: true").pod("web-0", "a", "tolerations: [" + toleration + "]"));
  };
  EXPECT_EQ(with(""), "d");
  EXPECT_EQ(with("{key: k, value: v}"), "bd");
  EXPECT_EQ(with("{key: k, operator: Exists, effect: NoExecute}"), "cd");
  EXPECT_EQ(with("{operator: Exists}"), "bcd");
}

TEST(NodeAffinity, OrsTermsAndAndsTheirParts) {
  const auto with = [](const std::string& terms, const std::string& more = "") {
    return takers(zoned().pod(
        "web-0", "a", required("nodeAffinity", "{nodeSelectorTerms: [" + terms + "]}") + ", " + more));
  };
  const std::string large = "{matchExpressions: [{key: size, operator: Gt, values: [4]}]}";
  EXPECT_EQ(with(large), "c");
  EXPECT_EQ(with(large + ", {matchFields: [{key: metadata.name, operator: In, values: [d]}]}"), "cd");
  EXPECT_EQ(with("{matchExpressions: [{key: zone, operator: NotIn, values: [y]}]}"), "bd");
  EXPECT_EQ(with("{matchExpressions: [{key: size, operator: Exists}]}", "nodeSelector: {zone: x}"), "b");
  EXPECT_EQ(with("{}"), "");
  EXPECT_EQ(with(""), "");
  EXPECT_EQ(with("{matchExpressions: [{key: zone, operator: NotIn}]}"), "");
}

TEST(AntiAffinity, WorksInBothDirectionsAndPassesANodeWithoutTheKey) {
  EXPECT_EQ(takers(zoned()
                       .pod("db-0", "c")
                       .pod("web-0", "a", required("podAntiAffinity", "[" + to_app("db", "zone") + "]"))),
            "bd");
  EXPECT_EQ(takers(zoned()
                       .pod("web-0", "a")
                       .pod("db-0", "c", required("podAntiAffinity", "[" + to_app("web", "zone") + "]"))),
            "bd");
}

TEST(AntiAffinity, SeesOtherNamespacesOnlyWhenTold) {
  const auto dump = [](const std::string& context) {
    return zoned()
        .pod("db-0", "c", "", "namespace: data")
        .pod("web-0", "a", required("podAntiAffinity", "[" + to_app("db", "zone", context) + "]"));
  };
  EXPECT_EQ(takers(dump("")), "bcd");
  EXPECT_EQ(takers(dump("namespaces: [data]")), "bd");
  EXPECT_EQ(takers(dump("namespaceSelector: {}")), "bd");
  Dump by_label = dump("namespaceSelector: {matchLabels: {tier: gold}}");
  EXPECT_THAT(hold(by_label), HasSubstr("namespaces that are not in the input"));
  EXPECT_EQ(takers(by_label.object("kind: Namespace, metadata: {name: data, labels: {tier: tin}}")), "bcd");
}

TEST(PodAffinity, NeedsAPodThatMatchesEveryTermUnlessItIsTheFirst) {
  const std::string to_db = to_app("db", "zone");
  EXPECT_EQ(takers(zoned().pod("db-0", "a").pod("web-0", "a", required("podAffinity", "[" + to_db + "]"))),
            "b");
  EXPECT_EQ(takers(zoned()
                       .pod("db-0", "a")
                       .pod("api-0", "a")
                       .pod("web-0", "a",
                            required("podAffinity", "[" + to_db + ", " + to_app("api", "zone") + "]"))),
            "");
  EXPECT_EQ(takers(zoned().pod("web-0", "a", required("podAffinity", "[" + to_app("web", "zone") + "]"))),
            "bc");
}

TEST(TopologySpread, HonoursEachOption) {
  const auto with = [](const std::string& options, const std::string& sibling = "",
                       const std::string& more = "") {
    const std::string spec = "topologySpreadConstraints: [" + to_app("web", "zone", options) + "], " + more;
    return takers(
        zoned().pod("web-0", "a", spec, "labels: {app: web, rev: new}").pod("web-1", "c", "", sibling));
  };
  EXPECT_EQ(with("maxSkew: 1"), "b");
  EXPECT_EQ(with("maxSkew: 2"), "bc");
  EXPECT_EQ(with("maxSkew: 1, whenUnsatisfiable: ScheduleAnyway"), "bcd");
  EXPECT_EQ(with("maxSkew: 1, matchLabelKeys: [rev]"), "bc");
  EXPECT_EQ(with("maxSkew: 1", "deletionTimestamp: now"), "bc");
  EXPECT_EQ(with("maxSkew: 1", "namespace: other"), "bc");
  EXPECT_EQ(with("maxSkew: 1", "", "nodeSelector: {zone: y}"), "c");
  EXPECT_EQ(with("maxSkew: 1, minDomains: 2", "", "nodeSelector: {zone: y}"), "");
  EXPECT_EQ(with("maxSkew: 1, nodeAffinityPolicy: Ignore", "", "nodeSelector: {zone: y}"), "");
}

TEST(TopologySpread, KeepsADrainedNodeAsADomainUnlessTaintsAreHonoured) {
  const auto with = [](const std::string& options) {
    const std::string spec =
        "topologySpreadConstraints: [" + to_app("web", "host", "maxSkew: 1, " + options) + "]";
    return takers(Dump().node("a").node("b").pod("web-0", "a", spec).pod("web-1", "b", spec),
                  {.drain = {"a"}});
  };
  EXPECT_EQ(with(""), "");
  EXPECT_EQ(with("nodeTaintsPolicy: Honor"), "b");
}

TEST(HostPorts, ClashOnProtocolPortAndAddress) {
  const auto port = [](const std::string& text) { return "containers: [{ports: [{" + text + "}]}]"; };
  Dump dump = zoned().node("e").pod("web-0", "a", port("hostPort: 53, hostIP: 10.0.0.1"));
  dump.pod("p-0", "b", "hostNetwork: true, " + port("containerPort: 53"))
      .pod("p-1", "c", port("hostPort: 53, protocol: UDP"));
  dump.pod("p-2", "d", port("hostPort: 53, hostIP: 10.0.0.2"))
      .pod("p-3", "e", port("hostPort: 53, hostIP: 10.0.0.1"));
  EXPECT_EQ(takers(dump), "cd");
}

Dump with_volume(Dump dump, const std::string& pod, const std::string& node, const std::string& spec,
                 const std::string& labels = "") {
  dump.pod(pod, node, "volumes: [{persistentVolumeClaim: {claimName: " + pod + "}}]");
  dump.object(
      fmt::format("kind: PersistentVolumeClaim, metadata: {{name: {0}}}, spec: {{volumeName: {0}}}", pod));
  return dump.object(fmt::format(
      "kind: PersistentVolume, metadata: {{name: {}, labels: {{{}}}}}, spec: {{{}}}", pod, labels, spec));
}

TEST(Volumes, ConfineAPodByAffinityZoneAndAttachLimit) {
  EXPECT_EQ(takers(with_volume(zoned(), "web-0", "a",
                               "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: "
                               "zone, operator: In, values: [x]}]}]}}")),
            "b");
  const Dump labelled = Dump()
                            .node("a")
                            .node("b", "topology.kubernetes.io/zone: y")
                            .node("c", "topology.kubernetes.io/zone: z")
                            .node("d");
  EXPECT_EQ(takers(with_volume(labelled, "web-0", "a", "", "failure-domain.beta.kubernetes.io/zone: x__y")),
            "bd");
  Dump limited =
      with_volume(with_volume(zoned(), "web-0", "a", "csi: {driver: d}"), "db-0", "b", "csi: {driver: d}");
  for (const char* node : {"b", "c"}) {
    limited.object(fmt::format(
        "kind: CSINode, metadata: {{name: {}}}, spec: {{drivers: [{{name: d, allocatable: {{count: 1}}}}]}}",
        node));
  }
  EXPECT_EQ(takers(limited), "cd");
}

TEST(Volumes, ThatAreMissingOrSharedHoldThePod) {
  const std::string claim = "volumes: [{persistentVolumeClaim: {claimName: web-1}}]";
  EXPECT_THAT(hold(with_sibling().pod("web-0", "a", claim)), HasSubstr("no volume in the input"));
  const auto shared = [&](const std::string& mode) {
    return hold(
        with_volume(Dump().node("a"), "web-1", "a", "accessModes: [" + mode + "]").pod("web-0", "a", claim));
  };
  EXPECT_THAT(shared("ReadWriteOnce"), HasSubstr("single-node volume"));
  EXPECT_EQ(shared("ReadWriteMany"), "");
}

TEST(Protections, ComeFromThePodsOwnFields) {
  const auto of = [](const std::string& spec, const std::string& metadata = "") {
    return hold(with_sibling().pod("web-0", "a", spec, metadata));
  };
  EXPECT_EQ(of(""), "");
  EXPECT_EQ(of("volumes: [{emptyDir: {medium: Memory}}]"), "");
  EXPECT_THAT(of("volumes: [{emptyDir: {}}]"), HasSubstr("--allow scratch"));
  EXPECT_THAT(of("priority: 2000000000"), HasSubstr("--allow system-critical"));
  EXPECT_EQ(of("resourceClaims: [{name: gpu}]"), "device claim");
  EXPECT_EQ(of("schedulerName: volcano"), "placed by another scheduler");
  EXPECT_EQ(of("", "ownerReferences: []"), "no controller would recreate it");
  EXPECT_EQ(of("", "ownerReferences: [{kind: DaemonSet}]"), "DaemonSet pod");
  EXPECT_EQ(of("", "annotations: {kubernetes.io/config.mirror: x}"), "static pod");
  EXPECT_EQ(of("", "deletionTimestamp: now"), "terminating");
  EXPECT_THAT(of("", "ownerReferences: [{kind: Job}]"), HasSubstr("--allow jobs,downtime"));
  EXPECT_THAT(of("", "ownerReferences: [{kind: StatefulSet}]"), HasSubstr("--allow stateful,downtime"));
}

TEST(Protections, ComeFromEveryToolsAnnotation) {
  const auto of = [](const std::string& annotations) {
    return hold(with_sibling().pod("web-0", "a", "", "annotations: {" + annotations + "}",
                                   "startTime: '2020-01-01T00:00:00Z'"));
  };
  for (const char* mark :
       {"evenkeel.io/move: never", "evenkeel.io/move: Never", "karpenter.sh/do-not-disrupt: true",
        "karpenter.sh/do-not-disrupt: 900000h", "cluster-autoscaler.kubernetes.io/safe-to-evict: false",
        "descheduler.alpha.kubernetes.io/prefer-no-eviction: ''"}) {
    EXPECT_THAT(of(mark), StartsWith("annotated")) << mark;
  }
  EXPECT_EQ(of("karpenter.sh/do-not-disrupt: 1h30m"), "");
  EXPECT_EQ(of("cluster-autoscaler.kubernetes.io/safe-to-evict: true"), "");
}

TEST(Protections, HoldAnUnsettledOwnersPodsExceptForADrain) {
  const Dump unready = Dump()
                           .node("a")
                           .pod("web-0", "a")
                           .pod("web-1", "a", "", "", "conditions: [{type: Ready, status: 'False'}]");
  EXPECT_EQ(hold(unready), "its owner has an unready replica");
  EXPECT_EQ(hold(unready, {.drain = {"a"}}), "");
  const auto revision = [](const std::string& hash) {
    return fmt::format(
        "labels: {{pod-template-hash: {0}}}, ownerReferences: [{{kind: ReplicaSet, name: web-{0}}}]", hash);
  };
  EXPECT_EQ(
      hold(Dump().node("a").pod("web-0", "a", "", revision("old")).pod("web-1", "a", "", revision("new"))),
      "its owner is rolling out");
}

std::string budget(const std::string& name, const std::string& status) {
  return fmt::format(
      "kind: PodDisruptionBudget, metadata: {{name: {}, generation: 2}}, spec: {{selector: {{}}}}, status: "
      "{{{}}}",
      name, status);
}

TEST(Budgets, HoldPodsWhenSpentStaleOrDoubled) {
  const Dump pair = with_sibling().pod("web-0", "a");
  EXPECT_EQ(hold(Dump(pair).object(budget("x", "disruptionsAllowed: 1"))), "");
  EXPECT_THAT(hold(Dump(pair).object(budget("x", "disruptionsAllowed: 0"))),
              HasSubstr("default/x allows no disruption"));
  EXPECT_THAT(hold(Dump(pair).object(budget("x", "disruptionsAllowed: 1, observedGeneration: 1"))),
              HasSubstr("allows no"));
  EXPECT_THAT(hold(Dump(pair)
                       .object(budget("x", "disruptionsAllowed: 1"))
                       .object(budget("y", "disruptionsAllowed: 1"))),
              HasSubstr("several"));
}

TEST(Budgets, SetThePaceWhichIsOtherwiseATenthOfTheReplicas) {
  Dump dump = Dump().node("a").node("b");
  for (int replica = 0; replica < 12; ++replica) dump.pod(fmt::format("web-{}", replica), "a");
  EXPECT_EQ(Planned(dump.read(), {.drain = {"a"}}).plan.waves(), 1 + 6);
  EXPECT_EQ(Planned(dump.object(budget("x", "disruptionsAllowed: 4")).read(), {.drain = {"a"}}).plan.waves(),
            1 + 3);
}

TEST(Nodes, ShowWhoManagesAndWhoClosedThem) {
  Dump dump = Dump()
                  .node("a", "karpenter.sh/nodepool: p")
                  .node("b", "", "taints: [{key: ToBeDeletedByClusterAutoscaler, effect: NoSchedule}]");
  dump.node("c", "", "unschedulable: true", "annotations: {evenkeel.io/closed: maintenance}")
      .node("d", "", "unschedulable: true");
  const Cluster cluster = dump.pod("web-0", "a", "tolerations: [{operator: Exists}]").read();
  EXPECT_EQ(cluster.nodes[NodeId{0}].manager, "Karpenter");
  EXPECT_EQ(cluster.nodes[NodeId{3}].manager, "cluster-autoscaler");
  EXPECT_EQ(takers(dump), "");
  EXPECT_EQ(takers(dump, {.open = {"c"}}), "c");
  EXPECT_TRUE(PlanningContext(cluster, {}).role(NodeId{2}).drained);
  EXPECT_THROW(PlanningContext(cluster, {.open = {"d"}}), PolicyError);
}

TEST(Metrics, CountAnUnmeasuredPodAtItsRequestsAndLeaveTheRestToTheNode) {
  Dump dump = Dump().node("a").node("b").pod("web-0", "a").pod("web-1", "a");
  dump.object(
      "kind: PodMetrics, metadata: {name: web-0}, containers: [{usage: {cpu: 2500000000n, memory: 1Gi}}]");
  const Cluster cluster =
      dump.object("kind: NodeMetrics, metadata: {name: a}, usage: {cpu: 4, memory: 3Gi}").read();
  EXPECT_EQ(cluster.nodes[NodeId{0}].own_use, (Reading{500, 2 * kGiB}));
  EXPECT_EQ(cluster.nodes[NodeId{1}].own_use, std::nullopt);
}

}  // namespace
}  // namespace evenkeel::testing
