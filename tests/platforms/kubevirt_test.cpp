// KubeVirt's machines in a dump. tests/live/test_kubevirt.py migrates them.
#include <fmt/core.h>

#include "base/text.h"
#include "check/checker.h"
#include "formats/snapshot.h"
#include "model/step.h"
#include "planner/planner.h"
#include "support/cluster_builder.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

/// A machine and its launcher, which is called `NAME-0`. Each text is the inside of a mapping.
struct Guest {
  std::string name = "vm";
  std::string node = "a";
  std::string spec;
  std::string status = "phase: Running, conditions: [{type: LiveMigratable, status: 'True'}]";
  std::string pod_spec;
  std::string pod_labels;

  [[nodiscard]] Dump launcher_in(Dump dump) const {
    return dump.pod(name + "-0", node,
                    "restartPolicy: Never, volumes: [{name: private, emptyDir: {}}], " + pod_spec,
                    fmt::format("labels: {{kubevirt.io: virt-launcher, app: {0}, {1}}}, "
                                "ownerReferences: [{{kind: VirtualMachineInstance, name: {0}, uid: {0}}}]",
                                name, pod_labels));
  }
  [[nodiscard]] Dump in(Dump dump) const {
    return launcher_in(std::move(dump))
        .object(
            fmt::format("apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, metadata: {{name: {0}, "
                        "uid: {0}}}, spec: {{{1}}}, status: {{nodeName: {2}, {3}}}",
                        name, spec, node, status));
  }
};

Dump two_hosts() {
  return Dump().node("a", "kubernetes.io/hostname: a").node("b", "kubernetes.io/hostname: b");
}

std::string hold_on_guest(const Dump& dump) {
  const Cluster cluster = dump.read();
  return describe(PlanningContext(cluster, {})
                      .holds(cluster.find_workload("default/vm-0").value_or(WorkloadId{99}), NodeId{0}));
}

std::string hosts_for_guest(const Dump& dump) {
  const Cluster cluster = dump.read();
  const PlanningContext context(cluster, {});
  EXPECT_THAT(planner::status_of(context).broken, IsEmpty());
  std::string names;
  const Explanation explanation = planner::explain(context, {}, "vm-0");
  for (const NodeId node : explanation.options.value_or(FitResult{}).possible)
    names += cluster.nodes[node].name;
  std::ranges::sort(names);
  return names;
}

std::string processor(const std::string& vendor, const std::string& model, const std::string& more = "") {
  return fmt::format(
      "cpu-vendor.node.kubevirt.io/{0}: 'true', host-model-cpu.node.kubevirt.io/{1}: 'true', "
      "cpu-model-migration.node.kubevirt.io/{1}: 'true', {2}",
      vendor, model, more);
}

TEST(KubeVirt, AMachineThatCanMigrateMovesWithoutAnyFlag) {
  EXPECT_EQ(hold_on_guest(Guest{}.in(two_hosts())), "");
  Dump guarded = Guest{}.in(two_hosts());
  guarded.object(
      "kind: PodDisruptionBudget, metadata: {name: vm}, spec: {selector: {matchLabels: {app: vm}}}, "
      "status: {disruptionsAllowed: 0}");
  EXPECT_EQ(hold_on_guest(guarded), "");
  EXPECT_EQ(hosts_for_guest(guarded), "b");
  EXPECT_EQ(read_text(formats::snapshot_json(guarded.read())).profiles, guarded.read().profiles);
}

TEST(KubeVirt, AnyOtherStaysWithTheReason) {
  const auto with = [](const std::string& status) {
    return hold_on_guest(Guest{.status = status}.in(two_hosts()));
  };
  const std::string able = Guest{}.status;
  EXPECT_EQ(with("phase: Running, conditions: [{type: LiveMigratable, status: 'False', reason: "
                 "DisksNotLiveMigratable}]"),
            "virtual machine that cannot migrate (DisksNotLiveMigratable)");
  EXPECT_EQ(with("phase: Running"), "virtual machine that is not known to be migratable");
  EXPECT_EQ(with("phase: Scheduled"), "virtual machine that is starting or stopping");
  EXPECT_EQ(with(able + ", evacuationNodeName: a"), "virtual machine that KubeVirt is evacuating");
  EXPECT_EQ(with(able + ", migrationState: {startTimestamp: t}"), "virtual machine that is migrating");
  EXPECT_EQ(with(able + ", migrationState: {startTimestamp: t, endTimestamp: t}"), "");
  const auto beside = [](const std::string& phase) {
    return hold_on_guest(
        Guest{}
            .in(two_hosts())
            .object("apiVersion: kubevirt.io/v1, kind: VirtualMachineInstanceMigration, metadata: {name: m}, "
                    "spec: {vmiName: vm}, status: {phase: " +
                    phase + "}"));
  };
  EXPECT_EQ(beside("Pending"), "virtual machine that is migrating");
  EXPECT_EQ(beside("Failed"), "");
}

TEST(KubeVirt, TheCheckerRefusesToMoveALauncherWhoseMachineIsUnknown) {
  const Cluster cluster = Guest{}.launcher_in(two_hosts()).read();
  EXPECT_THAT(join(cluster.gaps, ";"), HasSubstr("vmi and vmim"));
  const Policy bold{
      .allow = {ProtectionKind::kJobs, ProtectionKind::kLocalStorage, ProtectionKind::kDowntime}};
  const auto violations =
      check::check_plan(PlanningContext(cluster, bold),
                        resolve(cluster, {{.workload = "default/vm-0", .from = "a", .node = "b"}}).plan);
  ASSERT_EQ(violations.size(), 1U);
  EXPECT_THAT(violations.front().message, HasSubstr("virtual machine that is not in the input"));
}

TEST(KubeVirt, TheLastMigrationsAimDoesNotPinAMachineButItsOwnSelectorDoes) {
  Guest guest{.pod_spec = "nodeSelector: {kubernetes.io/hostname: a}",
              .pod_labels = "kubevirt.io/migrationJobUID: m"};
  EXPECT_EQ(hosts_for_guest(guest.in(two_hosts())), "b");
  guest.spec = guest.pod_spec;
  EXPECT_EQ(hosts_for_guest(guest.in(two_hosts())), "");
}

TEST(KubeVirt, AGuestGoesOnlyWhereItsProcessorIsOffered) {
  const std::string has = "cpu-feature.node.kubevirt.io/pku: 'true', ";
  const std::string needs = "host-model-required-features.node.kubevirt.io/pku: 'true', ";
  const std::string takes_old = "cpu-model-migration.node.kubevirt.io/Old: 'true', ";
  const Dump hosts = Dump()
                         .node("a", processor("Intel", "Old", has + needs))
                         .node("b", processor("Intel", "Old", has + needs))
                         .node("c", processor("Intel", "New", has + takes_old))
                         .node("d", processor("Intel", "New", takes_old))
                         .node("e", processor("Intel", "Older", has))
                         .node("f", processor("AMD", "Other", has + takes_old));
  const auto of_model = [](const std::string& model) {
    return Guest{.spec = "domain: {cpu: {model: " + model + "}}"};
  };
  EXPECT_EQ(hosts_for_guest(of_model("host-model").in(hosts)), "bc");
  EXPECT_EQ(hosts_for_guest(of_model("host-passthrough").in(hosts)), "b");
  EXPECT_EQ(hosts_for_guest(of_model("qemu64").in(hosts)), "bcde");
  // Having started on an old processor, it may return to one.
  Guest moved = of_model("host-model");
  moved.node = "c";
  moved.pod_spec = "nodeSelector: {" + takes_old + "}";
  EXPECT_EQ(hosts_for_guest(moved.in(hosts)), "abd");
  EXPECT_THAT(hold_on_guest(of_model("host-model").in(two_hosts())),
              HasSubstr("does not name its processor"));
}

TEST(KubeVirt, ItsOldPodStillCountsAgainstItsOwnRules) {
  const Dump zones = Dump().node("a", "zone: x").node("b", "zone: x").node("c", "zone: y");
  const auto under = [&](const std::string& rule) {
    return hosts_for_guest(
        Guest{.pod_spec = "affinity: {" + rule +
                          ": {requiredDuringSchedulingIgnoredDuringExecution: "
                          "[{topologyKey: zone, labelSelector: {matchLabels: {app: vm}}}]}}"}
            .in(zones));
  };
  EXPECT_EQ(under("podAntiAffinity"), "c");
  EXPECT_EQ(under("podAffinity"), "b");
}

TEST(KubeVirt, HotPluggedVolumesTravelWithTheMachine) {
  Dump dump = Guest{}.in(Dump().node("a", "zone: x").node("b", "zone: x").node("c", "zone: y"));
  dump.pod("hp-volume-0", "a", "volumes: [{persistentVolumeClaim: {claimName: extra}}]",
           "labels: {kubevirt.io: hotplug-disk}, ownerReferences: [{kind: Pod, name: vm-0}]");
  dump.object(
      "kind: PersistentVolume, metadata: {name: extra}, spec: {accessModes: [ReadWriteMany], claimRef: "
      "{name: "
      "extra}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, "
      "values: [x]}]}]}}}");
  const Cluster cluster = dump.read();
  ASSERT_EQ(cluster.workloads.size(), 1U);
  EXPECT_EQ(cluster.profile_of(WorkloadId{0}).request(kCpu), 2000);
  EXPECT_EQ(hosts_for_guest(dump), "b");
}

TEST(KubeVirt, ADrainKeepsToTwoMigrationsFromANodeAtOnce) {
  Dump dump = two_hosts();
  for (const char* name : {"p", "q", "r", "s", "t"}) dump = Guest{.name = name}.in(dump);
  const Planned planned(dump.read(), {.drain = {"a"}});
  std::map<std::int32_t, int> per_wave;
  for (const Action& action : planned.plan.actions) {
    if (action.kind == ActionKind::kMove) ++per_wave[action.wave];
  }
  EXPECT_EQ(planned.plan.moves(), 5);
  EXPECT_EQ(per_wave.size(), 3U);
  for (const auto& [wave, moves] : per_wave) EXPECT_LE(moves, 2) << wave;
}

}  // namespace
}  // namespace evenkeel::testing
