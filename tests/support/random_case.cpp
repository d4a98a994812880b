#include <fmt/core.h>

#include "search/random.h"
#include "support/dumps.h"

namespace evenkeel::testing {
namespace {

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed), nodes_(2 + random_.below(6)) {}

  RandomCase make() {
    const bool proxmox = random_.one_in(3);
    if (proxmox) {
      add_proxmox();
    } else {
      add_nodes();
      for (std::uint32_t app = 0, apps = 2 + random_.below(std::size_t{2} * nodes_); app < apps; ++app)
        add_app(app);
    }
    return {dump_.items, policy(proxmox)};
  }

 private:
  std::string one_of(const std::vector<std::string>& choices) { return random_.pick(choices); }
  std::string sometimes(std::size_t one_in, const std::string& text) {
    return random_.one_in(one_in) ? text + ", " : "";
  }
  /// Low numbers come up more often, which makes the cluster uneven.
  std::string some_node() {
    const std::uint32_t first = random_.below(nodes_);
    return fmt::format("n{}", std::min(first, random_.below(nodes_)));
  }

  void add_nodes() {
    for (std::uint32_t n = 0; n < nodes_; ++n) {
      const std::string name = fmt::format("n{}", n);
      std::string labels = fmt::format("pool: p{}, ", n % 2);
      if (!random_.one_in(10)) labels += fmt::format("zone: z{}, ", n % 3);
      labels += sometimes(2, "disk: ssd");
      std::string spec = sometimes(12, "unschedulable: true");
      spec += sometimes(
          6, "taints: [{key: special, effect: " + one_of({"NoSchedule", "PreferNoSchedule"}) + "}]");
      const std::uint32_t size = 1 + random_.below(3);
      dump_.object(fmt::format(
          "kind: Node, metadata: {{name: {0}, labels: {{host: {0}, {1}}}}}, spec: {{{2}}}, status: "
          "{{allocatable: {{cpu: {3}, memory: {4}Gi, pods: {5}, gpu: {6}}}}}",
          name, labels, spec, 8 * size, 32 * size, 7 * size, n % 2 * 4));
      dump_.object(
          fmt::format("kind: NodeMetrics, metadata: {{name: {}}}, usage: {{cpu: 2, memory: 9Gi}}", name));
      dump_.object(
          fmt::format("kind: CSINode, metadata: {{name: {}}}, spec: {{drivers: [{{name: d, allocatable: "
                      "{{count: 2}}}}]}}",
                      name));
    }
  }

  std::string pod_term(std::uint32_t app) {
    const std::uint32_t other = random_.one_in(3) ? random_.below(app + 1) : app;
    return fmt::format("labelSelector: {{matchLabels: {{app: a{}}}}}, topologyKey: {}", other,
                       one_of({"host", "zone"}));
  }

  std::string rules_of(std::uint32_t app) {
    const std::string required = "requiredDuringSchedulingIgnoredDuringExecution";
    const std::string preferred = "preferredDuringSchedulingIgnoredDuringExecution";
    std::string affinity =
        sometimes(4, fmt::format("podAntiAffinity: {{{}: [{{{}}}]}}", required, pod_term(app)));
    affinity += sometimes(
        4, random_.one_in(2) ? fmt::format("podAffinity: {{{}: [{{{}}}]}}", required, pod_term(app))
                             : fmt::format("podAffinity: {{{}: [{{weight: 9, podAffinityTerm: {{{}}}}}]}}",
                                           preferred, pod_term(app)));
    affinity +=
        sometimes(6, "nodeAffinity: {" + preferred +
                         ": [{weight: 5, preference: {matchExpressions: [{key: disk, operator: Exists}]}}]}");
    std::string spec = "affinity: {" + affinity + "}, ";
    spec += sometimes(7, "nodeSelector: {disk: ssd}");
    spec += sometimes(3, "tolerations: [{key: special, operator: Exists}]");
    std::string spread = pod_term(app) + ", ";
    spread += fmt::format("maxSkew: {}, ", 1 + random_.below(2));
    spread += sometimes(3, "nodeTaintsPolicy: Honor");
    spread += sometimes(8, "minDomains: 4");
    spread += sometimes(5, "whenUnsatisfiable: ScheduleAnyway");
    return spec + sometimes(4, "topologySpreadConstraints: [{" + spread + "}]");
  }

  void add_app(std::uint32_t app) {
    const std::uint32_t millicores = 250 * (1 + random_.below(12));
    std::string requests = fmt::format("cpu: {}m, memory: {}Gi, ", millicores, 1 + random_.below(10));
    requests += sometimes(10, "gpu: 2");
    std::string spec = fmt::format("containers: [{{resources: {{requests: {{{}}}}}, {}}}], ", requests,
                                   sometimes(10, "ports: [{hostPort: 80}]"));
    spec += rules_of(app);
    const std::string kind = random_.one_in(6) ? one_of({"StatefulSet", "Job", "DaemonSet"}) : "ReplicaSet";
    const bool claims = random_.one_in(8);
    for (std::uint32_t replica = 0, replicas = 1 + random_.below(5); replica < replicas; ++replica) {
      const std::string name = fmt::format("a{}-{}", app, replica);
      const std::string volumes =
          claims ? "volumes: [{persistentVolumeClaim: {claimName: " + name + "}}]" : "";
      dump_.pod(name, random_.one_in(30) ? "" : some_node(), spec + volumes,
                fmt::format("ownerReferences: [{{kind: {}, name: a{}}}]", kind, app));
      dump_.object(fmt::format(
          "kind: PodMetrics, metadata: {{name: {}}}, containers: [{{usage: {{cpu: {}m, memory: 2Gi}}}}]",
          name, random_.below(millicores)));
      if (!claims) continue;
      dump_.object(
          fmt::format("kind: PersistentVolume, metadata: {{name: {0}}}, spec: {{claimRef: {{name: {0}}}, "
                      "csi: {{driver: d}}}}",
                      name));
    }
    if (!random_.one_in(3)) return;
    dump_.object(
        fmt::format("kind: PodDisruptionBudget, metadata: {{name: a{0}}}, spec: {{selector: {{matchLabels: "
                    "{{app: a{0}}}}}}}, status: {{disruptionsAllowed: {1}}}",
                    app, random_.below(4)));
  }

  void add_proxmox() {
    constexpr Amount kGibibyte = Amount{1} << 30;
    std::vector<Amount> used(nodes_, 2);
    for (std::uint32_t guest = 0, guests = nodes_ * (2 + random_.below(5)); guest < guests; ++guest) {
      const std::string node = some_node();
      const Amount size = 1 + random_.below(16);
      used[static_cast<std::size_t>(node[1] - '0')] += size;
      std::string tags = sometimes(5, fmt::format("plb_affinity_{}", random_.below(3)));
      tags += sometimes(4, fmt::format("plb_anti_affinity_{}", random_.below(2)));
      tags += sometimes(10, "plb_pin_" + some_node());
      tags += sometimes(20, "plb_ignore");
      const char* type = random_.one_in(5) ? "lxc" : "qemu";
      const char* status = random_.one_in(15) ? "stopped" : "running";
      dump_.object(fmt::format(
          "type: {}, vmid: {}, node: {}, status: {}, tags: '{}', maxcpu: {}, cpu: 0.25, mem: {}, maxmem: {}",
          type, 100 + guest, node, status, tags, 1 << random_.below(5), size * kGibibyte,
          (size + 1) * kGibibyte));
    }
    for (std::uint32_t n = 0; n < nodes_; ++n) {
      const std::uint32_t size = 1 + random_.below(3);
      dump_.object(fmt::format(
          "type: node, node: n{}, status: online, maxcpu: {}, cpu: 0.4, mem: {}, maxmem: {}, {}", n,
          12 * size, used[n] * kGibibyte, 48 * kGibibyte * size, sometimes(10, "hastate: maintenance")));
    }
  }

  Policy policy(bool proxmox) {
    Policy made{.goal = random_.pick(std::vector{Goal::kMend, Goal::kBalance, Goal::kBalance, Goal::kPack}),
                .effort = 5};
    if (random_.one_in(2))
      made.mend.insert(made.mend.end(), {Mend::kTaints, Mend::kSpread, Mend::kPodAffinity});
    if (random_.one_in(8)) made.mend.clear();
    if (random_.one_in(2)) made.resources = {one_of({"cpu", "memory"})};
    if (random_.one_in(4)) made.usage = proxmox ? Figure::kRequested : Figure::kMeasured;
    if (random_.one_in(3)) made.max_load = kFull;
    made.max_moves = random_.one_in(5) ? random_.below(4) : 1000;
    if (random_.one_in(3)) made.drain = {some_node()};
    if (random_.one_in(12) && made.goal != Goal::kPack) made.relieve = "n0";
    if (!proxmox && random_.one_in(6)) made.group_by = "pool";
    if (!random_.one_in(3))
      made.allow = {ProtectionKind::kDowntime, ProtectionKind::kStateful, ProtectionKind::kStopped};
    if (random_.one_in(10)) made.survive = Survive::kNode;
    return made;
  }

  search::Random random_;
  std::uint32_t nodes_;
  Dump dump_;
};

}  // namespace

RandomCase random_case(std::uint64_t seed) { return Generator(seed).make(); }

}  // namespace evenkeel::testing
