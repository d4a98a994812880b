// What real charts, operators and node pools do that generated clusters do not.
#include <fmt/core.h>

#include "base/text.h"
#include "formats/snapshot.h"
#include "planner/planner.h"
#include "report/views.h"
#include "support/cluster_builder.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

/// The nodes, other than its own, that would take a pod.
std::string nodes_for(const Dump& dump, const std::string& pod = "web-0") {
  const Cluster cluster = dump.read();
  std::string names;
  const Explanation explanation = planner::explain(PlanningContext(cluster, {}), {}, pod);
  for (const NodeId node : explanation.options.value_or(FitResult{}).possible)
    names += cluster.nodes[node].name;
  return names;
}

/// What holds web-0 on the first node.
std::string what_holds(const Dump& dump, const Policy& policy = {}) {
  const Cluster cluster = dump.read();
  return describe(PlanningContext(cluster, policy)
                      .holds(cluster.find_workload("default/web-0").value_or(WorkloadId{99}), NodeId{0}));
}

Dump two_replicas(const std::string& spec, const std::string& metadata = "") {
  return Dump().node("a").node("b").pod("web-0", "a", spec, metadata).pod("web-1", "a", "", metadata);
}

Dump bound(Dump dump, const std::string& claim, const std::string& volume) {
  dump.object(
      fmt::format("kind: PersistentVolumeClaim, metadata: {{name: {0}}}, spec: {{volumeName: {0}}}", claim));
  return dump.object(
      fmt::format("kind: PersistentVolume, metadata: {{name: {}}}, spec: {{{}}}", claim, volume));
}

Dump claiming(const std::string& volume, const std::string& metadata = "") {
  return bound(two_replicas("volumes: [{persistentVolumeClaim: {claimName: data}}]", metadata), "data",
               volume);
}

Dump crowded(Dump dump, const std::string& node, int replicas, const std::string& spec = "") {
  for (int at = 0; at < replicas; ++at) dump.pod(fmt::format("web-{}{}", node, at), node, spec);
  return dump;
}

std::string notes_of(const Dump& dump) { return join(dump.read().notes, " "); }

TEST(WhatAPodIs, AJobIsWhateverRunsToCompletion) {
  const std::string owner = "ownerReferences: [{kind: Workflow, name: w}]";
  EXPECT_EQ(what_holds(two_replicas("restartPolicy: Never", owner)),
            "runs to completion, needs --allow jobs");
  EXPECT_EQ(what_holds(two_replicas("restartPolicy: OnFailure", owner)),
            "runs to completion, needs --allow jobs");
  EXPECT_EQ(what_holds(two_replicas("restartPolicy: Always", owner)), "");
}

TEST(WhatAPodIs, ASingleWriterClaimMakesItStateful) {
  for (const char* mode : {"ReadWriteOnce", "ReadWriteOncePod"}) {
    const Dump dump = claiming(fmt::format("accessModes: [{}]", mode));
    EXPECT_EQ(what_holds(dump), "holds a single-writer claim, needs --allow stateful");
    EXPECT_EQ(what_holds(dump, {.drain = {"a"}}), "");
  }
  EXPECT_EQ(what_holds(claiming("accessModes: [ReadWriteMany]")), "");
}

TEST(WhatAPodIs, TheClaimsOwnModeCountsWhereItsVolumeOffersMore) {
  Dump dump = two_replicas("volumes: [{persistentVolumeClaim: {claimName: data}}]");
  dump.object(
      "kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: v, accessModes: "
      "[ReadWriteOnce]}");
  dump.object(
      "kind: PersistentVolume, metadata: {name: v}, spec: {accessModes: [ReadWriteOnce, ReadOnlyMany]}");
  EXPECT_EQ(what_holds(dump), "holds a single-writer claim, needs --allow stateful");
}

TEST(WhatAPodIs, ItsOwnersKindMayMislead) {
  const auto annotated = [](const std::string& entry) {
    return what_holds(two_replicas("", "annotations: {cluster-autoscaler.kubernetes.io/" + entry + "}"));
  };
  EXPECT_EQ(annotated("daemonset-pod: 'true'"), "DaemonSet pod");
  EXPECT_EQ(annotated("safe-to-evict: on-completion"),
            "annotated cluster-autoscaler.kubernetes.io/safe-to-evict");
  EXPECT_EQ(what_holds(two_replicas("", "ownerReferences: [{kind: ConfigMap, name: c}]")),
            "no controller would recreate it");
}

TEST(WhatAPodIs, AFolderBehindAClaimIsLocalStorage) {
  const std::string shared = "accessModes: [ReadWriteMany], ";
  const auto local = [&](const std::string& key) {
    return claiming(
        fmt::format("{}local: {{path: /d}}, nodeAffinity: {{required: {{nodeSelectorTerms: "
                    "[{{matchExpressions: [{{key: {}, operator: In, values: [a]}}]}}]}}}}",
                    shared, key));
  };
  EXPECT_THAT(what_holds(claiming(shared + "hostPath: {path: /d}"), {.drain = {"a"}}),
              HasSubstr("--allow local-storage"));
  EXPECT_THAT(what_holds(local("rack")), HasSubstr("--allow local-storage"));
  EXPECT_EQ(what_holds(local("kubernetes.io/hostname")), "");
}

TEST(WhatAPodIs, ScratchSpaceIsLiftedWithoutHostFolders) {
  const Policy scratch{.allow = {ProtectionKind::kScratch}};
  const Dump temporary = two_replicas("volumes: [{name: tmp, emptyDir: {}}]");
  EXPECT_EQ(what_holds(temporary, scratch), "");
  EXPECT_EQ(what_holds(temporary, {.allow = {ProtectionKind::kLocalStorage}}), "");
  EXPECT_EQ(what_holds(two_replicas("volumes: [{hostPath: {path: /d}}]"), scratch),
            "local storage, needs --allow local-storage");
  const Dump ephemeral =
      bound(two_replicas("volumes: [{name: v, ephemeral: {}}]"), "web-0-v", "accessModes: [ReadWriteOnce]");
  EXPECT_EQ(what_holds(ephemeral), "ephemeral volume, needs --allow scratch");
}

TEST(WhatAPodIs, ItsOwnAnnotationsGiveUpLocalVolumesAndNothingElse) {
  const auto annotated = [](const std::string& mark, const std::string& more = "") {
    return what_holds(
        two_replicas("volumes: [{name: tmp, emptyDir: {}}, {name: logs, hostPath: {path: /l}}]",
                     fmt::format("annotations: {{cluster-autoscaler.kubernetes.io/{}}}, {}", mark, more)));
  };
  EXPECT_EQ(annotated("safe-to-evict: 'true'"), "");
  EXPECT_EQ(annotated("safe-to-evict-local-volumes: 'tmp,logs'"), "");
  EXPECT_EQ(annotated("safe-to-evict-local-volumes: logs"), "emptyDir, needs --allow scratch");
  EXPECT_EQ(annotated("safe-to-evict: 'true'", "ownerReferences: []"), "no controller would recreate it");
}

TEST(Replicas, AreRollingOutUnderArgoAndKruiseToo) {
  const auto revisions = [](const std::string& first, const std::string& second) {
    return what_holds(Dump()
                          .node("a")
                          .pod("web-0", "a", "", first)
                          .pod("web-1", "a", "", first)
                          .pod("web-2", "a", "", second));
  };
  const auto argo = [](const char* hash) {
    return fmt::format(
        "labels: {{rollouts-pod-template-hash: {0}}}, ownerReferences: [{{kind: ReplicaSet, name: web-{0}}}]",
        hash);
  };
  const auto kruise = [](const char* hash) {
    return fmt::format(
        "labels: {{pod-template-hash: {0}, controller-revision-hash: web-{0}}}, ownerReferences: [{{kind: "
        "CloneSet, name: web}}]",
        hash);
  };
  EXPECT_EQ(revisions(argo("old"), argo("new")), "its owner is rolling out");
  EXPECT_EQ(revisions(argo("old"), argo("old")), "");
  EXPECT_EQ(revisions(kruise("old"), kruise("new")), "its owner is rolling out");
  EXPECT_EQ(revisions(kruise("old"), kruise("old")), "");
}

TEST(Replicas, OfAnOperatorMustPlayTheSamePart) {
  const auto beside = [](const std::string& container) {
    const std::string owner = "ownerReferences: [{kind: RayCluster, name: ray}]";
    return what_holds(
        Dump()
            .node("a")
            .pod("web-0", "a", "containers: [{name: head}]", owner)
            .pod("web-1", "a", "containers: [{name: " + container + "}, {name: proxy}]", owner));
  };
  EXPECT_EQ(beside("worker"), "only replica, needs --allow downtime");
  EXPECT_EQ(beside("head"), "");
}

TEST(Starting, KeepsToTheSystemAndArchitectureThatAPodIsKnownToRunOn) {
  const auto on = [](const char* system, const char* architecture) {
    return fmt::format("kubernetes.io/os: {}, kubernetes.io/arch: {}", system, architecture);
  };
  const Dump mixed = Dump()
                         .node("a", on("linux", "amd64"))
                         .node("b", on("linux", "amd64"))
                         .node("r", on("linux", "arm64"))
                         .node("w", on("windows", "amd64"));
  EXPECT_EQ(nodes_for(Dump(mixed).pod("web-0", "a")), "b");
  EXPECT_EQ(nodes_for(Dump(mixed).pod("web-0", "a").pod("web-1", "r")), "br");
  EXPECT_EQ(nodes_for(Dump(mixed)
                          .pod("web-0", "a")
                          .pod("web-1", "r", "", "", "conditions: [{type: Ready, status: 'False'}]")),
            "b");
  EXPECT_EQ(
      nodes_for(Dump(mixed).pod(
          "web-0", "a",
          "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
          "[{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}]}]}}}")),
      "br");
  EXPECT_EQ(nodes_for(Dump(mixed).pod("web-0", "", "os: {name: windows}")), "w");
}

TEST(Starting, NeedsTheDriverOfEachVolume) {
  const auto with_drivers = [](Dump dump, const std::string& on_a) {
    dump.node("c");
    for (const auto& [node, driver] : {std::pair{"a", on_a}, {"b", "other"}, {"c", "files"}})
      dump.object(fmt::format("kind: CSINode, metadata: {{name: {}}}, spec: {{drivers: [{{name: {}}}]}}",
                              node, driver));
    return dump;
  };
  const Dump claimed = claiming("accessModes: [ReadWriteMany], csi: {driver: files}");
  EXPECT_EQ(nodes_for(with_drivers(claimed, "files")), "c");
  EXPECT_EQ(nodes_for(with_drivers(two_replicas("volumes: [{csi: {driver: files}}]"), "files")), "c");
  const Cluster restarting = with_drivers(claimed, "other").read();
  EXPECT_THAT(planner::status_of(PlanningContext(restarting, {})).broken, IsEmpty());
}

Dump& node_reporting(Dump& dump, const std::string& name, const std::string& status) {
  return dump.object(fmt::format(
      "kind: Node, metadata: {{name: {}}}, status: {{allocatable: {{cpu: 16, memory: 64Gi, pods: 110}}, {}}}",
      name, status));
}

TEST(Starting, NeedsAFreePlaceForEachVolumeWhoeverTakesTheOthers) {
  Dump dump = claiming("accessModes: [ReadWriteMany], csi: {driver: ebs.csi.aws.com}");
  dump.pod("old-0", "b", "volumes: [{awsElasticBlockStore: {volumeID: v}}]");
  node_reporting(dump, "c", "volumesAttached: [{name: kubernetes.io/csi/ebs.csi.aws.com^left}]");
  node_reporting(dump, "d", "volumesAttached: [{name: kubernetes.io/csi/other^left}]");
  for (const char* node : {"a", "b", "c", "d"}) {
    dump.object(
        fmt::format("kind: CSINode, metadata: {{name: {}}}, spec: {{drivers: [{{name: ebs.csi.aws.com, "
                    "allocatable: {{count: 1}}}}]}}",
                    node));
  }
  EXPECT_EQ(nodes_for(dump), "d");
}

TEST(Starting, NeedsARuntimeThatCanRunThePod) {
  const auto asking = [](const std::string& spec) {
    const std::string able =
        "features: {supplementalGroupsPolicy: true}, runtimeHandlers: [{name: runsc}, "
        "{name: runc, features: {userNamespaces: true, recursiveReadOnlyMounts: true}}]";
    Dump dump;
    node_reporting(node_reporting(node_reporting(dump, "a", able), "b", able), "c",
                   "runtimeHandlers: [{name: runc}]");
    return nodes_for(dump.pod("web-0", "a", spec).pod("web-1", "a", spec));
  };
  EXPECT_EQ(asking("hostUsers: true").size(), 2U);
  EXPECT_EQ(asking("hostUsers: false"), "b");
  EXPECT_EQ(asking("securityContext: {supplementalGroupsPolicy: Strict}"), "b");
  EXPECT_EQ(asking("containers: [{volumeMounts: [{recursiveReadOnly: Enabled}]}]"), "b");
  EXPECT_EQ(asking("runtimeClassName: gvisor"), "b");
  EXPECT_EQ(asking("runtimeClassName: runc").size(), 2U);
  EXPECT_EQ(nodes_for(two_replicas("hostUsers: false, runtimeClassName: gvisor")), "b");
}

TEST(Starting, NeedsMoreThanATolerationThatRunsOutOrThatTheKubeletIgnores) {
  const auto onto = [](const std::string& taint, const std::string& spec) {
    return nodes_for(Dump().node("a").node("b", "", "taints: [{" + taint + "}]").pod("web-0", "a", spec));
  };
  const std::string all = "tolerations: [{operator: Exists}]";
  const std::string pressure = "key: node.kubernetes.io/disk-pressure, effect: NoSchedule";
  EXPECT_EQ(onto("key: k, effect: NoExecute", all), "b");
  EXPECT_EQ(onto("key: k, effect: NoExecute", "tolerations: [{operator: Exists, tolerationSeconds: 60}]"),
            "");
  EXPECT_EQ(onto(pressure, all), "");
  EXPECT_EQ(onto(pressure, all + ", priority: 2000000000"), "b");
}

TEST(Starting, NeedsTheSameWindowsBuildAndTheSystemOfItsOwnLabel) {
  const std::string build = "kubernetes.io/os: windows, node.kubernetes.io/windows-build: ";
  const Dump nodes =
      Dump().node("a", build + "10.0.17763").node("b", build + "10.0.20348").node("c", build + "10.0.17763");
  EXPECT_EQ(nodes_for(Dump(nodes).pod("web-0", "a", "nodeSelector: {kubernetes.io/os: windows}")), "c");
  EXPECT_EQ(nodes_for(Dump(nodes)
                          .node("d", "kubernetes.io/os: linux")
                          .pod("web-0", "", "", "labels: {kubernetes.io/os: linux}")),
            "d");
}

TEST(PromisedRoom, IsNotFreeUnlessThePodIsGatedOrItsNodeHasGone) {
  const auto beside = [](const std::string& node, const std::string& spec) {
    return nodes_for(two_replicas("").pod("big-0", "",
                                          "containers: [{resources: {requests: {cpu: 15500m}}}], " + spec, "",
                                          "phase: Pending, nominatedNodeName: " + node));
  };
  EXPECT_EQ(beside("b", ""), "");
  EXPECT_EQ(beside("b", "schedulingGates: [{name: g}]"), "b");
  EXPECT_EQ(beside("gone", ""), "b");
}

TEST(UsableNodes, APoolIsEvenedOutAlthoughAnotherCannotBe) {
  // There are too many pods for the planner to try every short plan.
  Dump dump = Dump().node("a", "pool: x").node("b", "pool: x").node("c", "pool: y").node("d", "pool: y");
  const std::string small = "containers: [{resources: {requests: {cpu: 100m}}}]";
  dump = crowded(crowded(dump, "a", 80, small), "c", 8, "volumes: [{name: tmp, emptyDir: {}}]");
  const Planned planned(dump.read(), {.max_moves = 100, .group_by = "pool"});
  EXPECT_EQ(planned.plan.moves(), 32);
  EXPECT_THAT(planned.findings(), ::testing::Not(HasSubstr("pool=x")));
}

TEST(UsableNodes, ATaintedControlPlaneCausesNoMoveAndNoAdvice) {
  Dump dump =
      Dump().node("a").node("b").node("head", "", "taints: [{key: control-plane, effect: NoSchedule}]");
  dump = crowded(crowded(dump, "a", 11), "b", 10);
  for (const char* pod : {"dns-0", "dns-1"})
    dump.pod(pod, "head", "priority: 2000000000, tolerations: [{operator: Exists}]");
  dump.pod("agent-0", "a", "tolerations: [{operator: Exists}], containers: []");
  const Planned planned(dump.read(), {});
  EXPECT_THAT(planned.plan.actions, IsEmpty());
  EXPECT_THAT(planned.plan.findings, IsEmpty());
  EXPECT_THAT(report::as_text(report::plan_view(PlanningContext(planned.cluster, {}), planned.plan), false),
              HasSubstr("leaves out head,"));
  EXPECT_EQ(read_text(formats::snapshot_json(planned.cluster)).nodes, planned.cluster.nodes);
}

TEST(UsableNodes, ALightlyLoadedPoolIsStillEvenedOutAsAGroupOfItsOwn) {
  const std::string taint = "taints: [{key: batch, effect: NoSchedule}]";
  Dump dump =
      crowded(Dump().node("a").node("x", "pool: batch", taint).node("y", "pool: batch", taint), "a", 15);
  for (const char* pod : {"task-0", "task-1"})
    dump.pod(pod, "x", "nodeSelector: {pool: batch}, tolerations: [{key: batch, operator: Exists}]");
  ASSERT_TRUE(dump.read().nodes[NodeId{1}].outside_spread);
  EXPECT_EQ(Planned(dump.read(), {.group_by = "pool"}).plan.moves(), 1);
}

TEST(UsableNodes, OneThatOnlyAProtectionKeepsEmptyStillCounts) {
  const Dump dump = crowded(Dump().node("a").node("b"), "a", 10, "volumes: [{emptyDir: {}}]");
  const Planned planned(dump.read(), {});
  ASSERT_FALSE(planned.plan.findings.empty());
  EXPECT_THAT(planned.plan.findings.front().message, HasSubstr("--allow scratch"));
}

TEST(UsableNodes, AVirtualOneNeitherGetsNorGivesWork) {
  for (const char* label : {"type: virtual-kubelet", "eks.amazonaws.com/compute-type: fargate"}) {
    const Dump dump = crowded(crowded(Dump().node("a").node("b").node("v", label), "a", 4), "b", 4);
    EXPECT_THAT(Planned(dump.read(), {}).plan.actions, IsEmpty()) << label;
    const Cluster overflowing = crowded(dump, "v", 12).read();
    EXPECT_THAT(Planned(overflowing, {}).plan.actions, IsEmpty()) << label;
    EXPECT_EQ(read_text(formats::snapshot_json(overflowing)).nodes, overflowing.nodes);
  }
}

TEST(OtherControllers, AreRecognisedExactlyAndSaySoByWhat) {
  const auto running = [](const std::string& name, const std::string& container) {
    return notes_of(Dump().node("a").pod(name + "-0", "a", "containers: [{" + container + "}]"));
  };
  EXPECT_EQ(running("ca", "image: 'registry.example/autoscaling/cluster-autoscaler:v1'"),
            "cluster-autoscaler was recognised by its pod default/ca-0.");
  EXPECT_THAT(running("default", "name: cluster-autoscaler, image: 'release@sha256:0'"),
              HasSubstr("its pod"));
  EXPECT_THAT(running("aws-cluster-autoscaler", ""), HasSubstr("its pod"));
  EXPECT_EQ(running("cluster-autoscaler-operator", "name: cluster-autoscaler-operator"), "");
  EXPECT_EQ(running("cluster-autoscaler-overprovisioning", "image: pause"), "");
  EXPECT_EQ(running("dns", "image: cluster-proportional-autoscaler"), "");
  EXPECT_THAT(notes_of(Dump().node("a", "karpenter.sh/nodepool: p").pod("web-0", "a")),
              HasSubstr("label karpenter.sh/nodepool"));
}

}  // namespace
}  // namespace evenkeel::testing
