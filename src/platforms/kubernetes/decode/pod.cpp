#include "platforms/kubernetes/decode/pod.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/names.h"
#include "platforms/kubernetes/decode/machine.h"
#include "platforms/kubernetes/decode/runtime.h"
#include "platforms/kubernetes/decode/selectors.h"

namespace evenkeel::kubernetes {
namespace {

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

constexpr std::int32_t kSoftSpreadWeight = 50;

void protect(PodShape& shape, ProtectionKind kind, std::string words) {
  Protection protection{kind, std::move(words)};
  if (std::ranges::find(shape.protections, protection) == shape.protections.end()) {
    shape.protections.push_back(std::move(protection));
  }
}

std::int32_t weight_of(io::Json preference) { return std::clamp(preference["weight"].int32(), 1, 100); }

void merge_own_labels(io::Json keys, Match match, const Labels& own, Selector& selector) {
  for (const io::Json key : keys.elements()) {
    const std::string* value = find_label(own, key.text());
    if (value == nullptr) continue;
    Requirement requirement{key.string(), match, {*value}};
    if (std::ranges::find(selector, requirement) == selector.end())
      selector.push_back(std::move(requirement));
  }
}

PodTerm decode_pod_term(io::Json term, std::int32_t weight, const PodShape& shape) {
  PodQuery pods{decode_label_selector(term["labelSelector"]), decode_strings(term["namespaces"]),
                decode_label_selector(term["namespaceSelector"])};
  if (pods.namespaces.empty() && !pods.namespace_selector) pods.namespaces = {shape.name_space};
  if (pods.selector) {
    merge_own_labels(term["matchLabelKeys"], Match::kIn, shape.labels, *pods.selector);
    merge_own_labels(term["mismatchLabelKeys"], Match::kNotIn, shape.labels, *pods.selector);
  }
  return {std::move(pods), term["topologyKey"].string(), weight};
}

std::vector<PodTerm> decode_pod_terms(io::Json affinity, const PodShape& shape) {
  std::vector<PodTerm> terms;
  for (const io::Json term : affinity[kRequired].elements()) terms.push_back(decode_pod_term(term, 0, shape));
  for (const io::Json wish : affinity[kPreferred].elements()) {
    terms.push_back(decode_pod_term(wish["podAffinityTerm"], weight_of(wish), shape));
  }
  return terms;
}

void decode_spread(io::Json constraints, PodShape& shape) {
  for (const io::Json constraint : constraints.elements()) {
    const bool soft = constraint["whenUnsatisfiable"].text() == "ScheduleAnyway";
    SpreadConstraint spread{.term = decode_pod_term(constraint, soft ? kSoftSpreadWeight : 0, shape),
                            .max_skew = std::max(1, constraint["maxSkew"].int32()),
                            .min_domains = std::max(1, constraint["minDomains"].int32()),
                            .honours_affinity = constraint["nodeAffinityPolicy"].text() != "Ignore",
                            .honours_taints = constraint["nodeTaintsPolicy"].text() == "Honor"};
    // Only in a spread constraint does the scheduler take an empty selector to count no pods.
    auto& selector = spread.term.pods.selector;
    if (selector && selector->empty()) selector.reset();
    shape.spread.push_back(std::move(spread));
  }
}

void decode_placement(io::Json spec, PodShape& shape) {
  const io::Json affinity = spec["affinity"];
  shape.anti_affinity = decode_pod_terms(affinity["podAntiAffinity"], shape);
  // A per-node pod never moves, and its affinity to one node would give each a shape of its own.
  if (shape.per_node) return;

  shape.affinity = decode_pod_terms(affinity["podAffinity"], shape);
  shape.node_selector = decode_equalities(spec["nodeSelector"]);
  shape.node_affinity = decode_node_selector(affinity["nodeAffinity"][kRequired]);
  for (const io::Json wish : affinity["nodeAffinity"][kPreferred].elements()) {
    shape.preferred_nodes.push_back({decode_node_term(wish["preference"]), weight_of(wish)});
  }
  for (const io::Json toleration : spec["tolerations"].elements()) {
    const std::string_view comparison = toleration["operator"].text();
    // A toleration with an unknown operator is left out. That is safe, since it only rules out more nodes.
    if (!comparison.empty() && comparison != "Equal" && comparison != "Exists") continue;
    shape.tolerations.push_back({toleration["key"].string(), toleration["value"].string(),
                                 toleration["effect"].string(), comparison == "Exists",
                                 toleration["tolerationSeconds"].present()});
  }
  decode_spread(spec["topologySpreadConstraints"], shape);
  decode_runtime_needs(spec, shape);
}

void decode_ports(io::Json container, bool host_network, PodShape& shape) {
  for (const io::Json port : container["ports"].elements()) {
    std::int64_t number = port["hostPort"].integer();
    if (number == 0 && host_network) number = port["containerPort"].integer();
    if (number <= 0) continue;
    const std::string_view protocol = port["protocol"].text();
    const std::string_view address = port["hostIP"].text();
    shape.exclusives.push_back({fmt::format("host port {}/{}", number, protocol.empty() ? "TCP" : protocol),
                                std::string(address == "0.0.0.0" ? "" : address)});
  }
}

void decode_inline_disk(io::Json source, std::string_view id_key, PodShape& shape) {
  const bool shareable = source["readOnly"].flag() && source.key() != "awsElasticBlockStore";
  shape.exclusives.push_back({fmt::format("{} disk {}", source.key(), source[id_key].text()), "", shareable});
  protect(shape, ProtectionKind::kUnjudged, "inline disk whose reach the input cannot show");
}

/// Whether the pod tells cluster-autoscaler that the content of this local volume may be lost.
bool is_expendable(io::Json volume, io::Json metadata) {
  const io::Json annotations = metadata["annotations"];
  const std::string_view listed =
      annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"].text();
  return annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"].text() == "true" ||
         std::ranges::count(words_in(listed, ", "), volume["name"].text()) > 0;
}

void decode_volume(io::Json volume, io::Json metadata, PodShape& shape) {
  for (const io::Json source : volume.members()) {
    const std::string_view kind = source.key();
    if (!source.present()) continue;
    if (const std::string_view driver = driver_replacing(kind); !driver.empty())
      shape.inline_disks.emplace_back(driver);
    if (kind == "persistentVolumeClaim") {
      shape.claims.push_back(source["claimName"].string());
      shape.writes_claims = shape.writes_claims || !source["readOnly"].flag();
    } else if (kind == "ephemeral") {
      shape.claims.push_back(fmt::format("{}-{}", metadata["name"].text(), volume["name"].text()));
      shape.ephemeral_claims.push_back(shape.claims.back());
      if (!is_expendable(volume, metadata)) protect(shape, ProtectionKind::kScratch, "ephemeral volume");
    } else if (kind == "emptyDir" && source["medium"].text() != "Memory" &&
               !is_expendable(volume, metadata)) {
      protect(shape, ProtectionKind::kScratch, "emptyDir");
    } else if (kind == "hostPath" && !is_expendable(volume, metadata)) {
      protect(shape, ProtectionKind::kLocalStorage, "local storage");
    } else if (kind == "csi") {
      shape.inline_drivers.push_back(source["driver"].string());
    } else if (kind == "awsElasticBlockStore" || kind == "cinder") {
      decode_inline_disk(source, "volumeID", shape);
    } else if (kind == "gcePersistentDisk") {
      decode_inline_disk(source, "pdName", shape);
    } else if (kind == "azureDisk") {
      decode_inline_disk(source, "diskURI", shape);
    } else if (kind == "iscsi") {
      decode_inline_disk(source, "iqn", shape);
    } else if (kind == "rbd") {
      decode_inline_disk(source, "image", shape);
    }
  }
}

/// Operators that run a pod on each node without a DaemonSet say so with cluster-autoscaler's annotation.
bool is_daemon(io::Json metadata, const PodShape& shape) {
  return shape.owner.kind == "DaemonSet" ||
         metadata["annotations"]["cluster-autoscaler.kubernetes.io/daemonset-pod"].text() == "true";
}

void decode_protections(const PodJson& pod, std::int64_t now, PodShape& shape) {
  // Such an owner is there only so that the pod is deleted with it.
  constexpr auto kMakeNoPods = spelt("ConfigMap", "Secret", "Service", "ServiceAccount", "Namespace",
                                     "PersistentVolumeClaim", "PersistentVolume");
  const std::string_view kind = shape.owner.kind;
  const std::string_view scheduler = pod.spec["schedulerName"].text();
  if (shape.per_node) {
    protect(shape, ProtectionKind::kNever,
            std::string(is_daemon(pod.metadata, shape) ? kOfDaemonSet : "static pod"));
  } else if (shape.machine_part == MachinePart::kAttachment) {
    protect(shape, ProtectionKind::kNever, "holds a virtual machine's hot-plugged volumes");
  } else if (shape.owner.key.empty() || std::ranges::count(kMakeNoPods, kind) > 0) {
    protect(shape, ProtectionKind::kNever, std::string(kOwnerless));
  }
  if (shape.terminating) protect(shape, ProtectionKind::kNever, "terminating");
  if (auto mark = decode_marks(pod, now)) shape.protections.push_back(std::move(*mark));
  if (!pod.spec["resourceClaims"].elements().empty())
    protect(shape, ProtectionKind::kUnjudged, "device claim");
  if (!pod.spec["schedulingGates"].elements().empty())
    protect(shape, ProtectionKind::kUnjudged, "scheduling gate");
  shape.ours_to_place = scheduler == kOurName;
  if (!scheduler.empty() && scheduler != "default-scheduler" && !shape.ours_to_place) {
    protect(shape, ProtectionKind::kUnjudged, "placed by another scheduler");
  }
  if (!nominated_node(pod).empty()) protect(shape, ProtectionKind::kNever, "nominated for its node");
  const std::string_view restarts = pod.spec["restartPolicy"].text();
  if (kind == "Job" || restarts == "Never" || restarts == "OnFailure")
    protect(shape, ProtectionKind::kJobs, kind == "Job" ? "Job pod" : "runs to completion");
  if (kind == "StatefulSet") protect(shape, ProtectionKind::kStateful, "StatefulSet pod");
  if (shape.priority >= kSystemCritical) protect(shape, ProtectionKind::kSystemCritical, "system-critical");
}

/// A migration carries the machine's memory and scratch disks along, and KubeVirt itself says whether its
/// other disks allow one.
void adjust_for_launcher(PodShape& shape) {
  std::erase_if(shape.protections, [](const Protection& own) {
    return own.kind == ProtectionKind::kJobs || own.kind == ProtectionKind::kScratch ||
           own.kind == ProtectionKind::kLocalStorage;
  });
  if (shape.ours_to_place)
    protect(shape, ProtectionKind::kNever,
            "virtual machine whose new pod would wait for evenkeel's scheduler");
}

bool is_static(io::Json metadata) {
  const io::Json annotations = metadata["annotations"];
  const io::Json source = annotations["kubernetes.io/config.source"];
  return annotations["kubernetes.io/config.mirror"].present() || (source.present() && source.text() != "api");
}

bool is_ready(io::Json status, bool pending) {
  for (const io::Json condition : status["conditions"].elements()) {
    if (condition["type"].text() == "Ready") return condition["status"].text() == "True";
  }
  return !pending;
}

}  // namespace

std::string_view namespace_of(io::Json metadata) {
  const std::string_view name = metadata["namespace"].text();
  return name.empty() ? "default" : name;
}

std::string_view nominated_node(const PodJson& pod) {
  // A gated pod is not in the scheduler's queue, and one that evenkeel places is not that scheduler's.
  const bool is_queued = pod.spec["nodeName"].is_blank() && pod.spec["schedulingGates"].elements().empty() &&
                         pod.spec["schedulerName"].text() != kOurName;
  return is_queued ? pod.status["nominatedNodeName"].text() : "";
}

Owner decode_owner(io::Json metadata) {
  io::Json chosen;
  for (const io::Json reference : metadata["ownerReferences"].elements()) {
    if (!chosen.present() || reference["controller"].flag()) chosen = reference;
  }
  if (!chosen.present()) return {};
  Owner owner{chosen["uid"].string(), chosen["kind"].string(), chosen["name"].string()};
  if (owner.key.empty()) owner.key = fmt::format("{}/{}/{}", namespace_of(metadata), owner.kind, owner.name);
  return owner;
}

PodShape decode_pod(const PodJson& pod, std::int64_t now) {
  PodShape shape{.owner = decode_owner(pod.metadata),
                 .name_space = std::string(namespace_of(pod.metadata)),
                 .labels = decode_labels(pod.metadata["labels"]),
                 .requests = decode_requests(pod),
                 .system = pod.spec["os"]["name"].string(),
                 .priority = pod.spec["priority"].int32()};
  if (const std::string* system = find_label(shape.labels, "kubernetes.io/os");
      system != nullptr && shape.system.empty()) {
    shape.system = *system;
  }
  shape.machine_part = machine_part_of(shape.owner, shape.labels);
  shape.per_node = is_daemon(pod.metadata, shape) || shape.owner.kind == "Node" || is_static(pod.metadata);
  shape.role = decode_role(pod, shape);
  shape.controller = decode_controller(pod, shape);
  shape.pending = pod.status["phase"].text() == "Pending";
  shape.ready = is_ready(pod.status, shape.pending);
  shape.terminating = pod.metadata["deletionTimestamp"].present();
  decode_protections(pod, now, shape);
  decode_placement(pod.spec, shape);

  const bool host_network = pod.spec["hostNetwork"].flag();
  for (const io::Json container : pod.spec["containers"].elements())
    decode_ports(container, host_network, shape);
  for (const io::Json container : pod.spec["initContainers"].elements()) {
    if (container["restartPolicy"].text() == "Always") decode_ports(container, host_network, shape);
  }
  for (const io::Json volume : pod.spec["volumes"].elements()) decode_volume(volume, pod.metadata, shape);
  if (shape.machine_part == MachinePart::kLauncher) adjust_for_launcher(shape);
  return shape;
}

}  // namespace evenkeel::kubernetes
