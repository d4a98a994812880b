#include "platforms/kubernetes/decode/decode.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "platforms/kubernetes/decode/machine.h"
#include "platforms/kubernetes/decode/pod.h"
#include "platforms/kubernetes/decode/quantity.h"
#include "platforms/kubernetes/decode/runtime.h"
#include "platforms/kubernetes/decode/selectors.h"
#include "platforms/kubernetes/kubevirt.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

struct Object {
  io::Json whole;
  io::Json metadata;
  std::string key;
  std::int64_t now = 0;
};

/// Adds a record. Dumps may overlap, but two differing copies of an object are an error, because which is
/// newer cannot be told.
template <typename Map, typename Record>
void store(Map& table, const std::string& key, Record&& record) {
  const auto at = table.lower_bound(key);
  if (at == table.end() || at->first != key) {
    table.emplace_hint(at, key, std::forward<Record>(record));
  } else if (at->second != record) {
    throw InputError("it appears twice, with different content");
  }
}

void add_node(const Object& node, Records& records) {
  const io::Json spec = node.whole["spec"];
  const io::Json status = node.whole.required("status");
  const io::Json annotations = node.metadata["annotations"];
  NodeRecord record{
      .labels = decode_labels(node.metadata["labels"]),
      .closed_for = closure_purpose(node.whole),
      .cordoned = spec["unschedulable"].flag(),
      .deleting = node.metadata["deletionTimestamp"].present(),
      .undisturbed = annotations["karpenter.sh/do-not-disrupt"].text() == "true" ||
                     annotations["karpenter.sh/do-not-consolidate"].text() == "true",
      .permanent = annotations["cluster-autoscaler.kubernetes.io/scale-down-disabled"].text() == "true"};
  const io::Json size = status["allocatable"].members().empty() ? status["capacity"] : status["allocatable"];
  for (const io::Json quantity : size.members()) {
    record.allocatable.emplace_back(quantity.key(), to_amount(quantity.key(), read_quantity(quantity)));
  }
  std::ranges::sort(record.allocatable);
  // evenkeel's own steering cordons and taints are ignored, since they will be gone when a plan is carried
  // out.
  const bool steering = record.closed_for == kForSteering;
  if (steering) record.cordoned = false;
  for (const io::Json taint : spec["taints"].elements()) {
    const std::string_view key = taint["key"].text();
    if (key == kSteeringMark || (steering && key == kCordonTaint)) continue;
    // On a spare node these taints only say that it is off, and they go when it is woken.
    const bool of_being_off = key == "node.kubernetes.io/unreachable" ||
                              key == "node.kubernetes.io/not-ready" ||
                              key == "node.cloudprovider.kubernetes.io/shutdown";
    if (of_being_off && record.closed_for == kForSpare) continue;
    record.taints.push_back({std::string(key), taint["value"].string(), taint["effect"].string()});
  }
  for (const io::Json condition : status["conditions"].elements()) {
    if (condition["type"].text() == "Ready") record.ready = condition["status"].text() == "True";
  }
  decode_runtime(status, record);
  store(records.nodes, node.key, std::move(record));
}

const PodShape& shape_of(const Object& object, const PodJson& pod, Records& records) {
  LastShape& last = records.last;
  if (last.now != object.now) last = {.now = object.now};
  last.memo.run(object.whole,
                [&] { last.shape = &*records.shapes.insert(decode_pod(pod, object.now)).first; });
  return *last.shape;
}

void add_pod(const Object& object, Records& records) {
  const PodJson pod{object.metadata, object.whole.required("spec"), object.whole["status"]};
  const std::string_view phase = pod.status["phase"].text();
  const bool finished = phase == "Succeeded" || phase == "Failed";
  const std::string_view node = pod.spec["nodeName"].text();
  const bool waits = node.empty();
  if (finished && (waits || !records.keeps_lives)) return;
  if (namespace_of(pod.metadata) == kPrepullNamespace && pod.metadata["labels"][kPrepullMark].present())
    return;
  if (waits && pod.metadata["deletionTimestamp"].present()) return;
  const PodShape& shape = shape_of(object, pod, records);
  const std::string_view nominated = waits ? nominated_node(pod) : "";
  if (!finished)
    store(records.pods, object.key,
          PodRecord{&shape, std::string(waits ? nominated : node), !nominated.empty()});
  if (records.keeps_lives && !waits) records.lives[object.key] = decode_life(pod, shape);
  if (!shape.ours_to_place || !waits || !pod.spec["schedulingGates"].elements().empty()) return;
  Applicant& applicant = records.applicants[object.key] = {
      pod.metadata["uid"].string(), pod.metadata["annotations"][kResourceMark].string()};
  for (const io::Json condition : pod.status["conditions"].elements()) {
    if (condition["type"].text() == "PodScheduled") applicant.refusal = condition["message"].string();
  }
}

void add_priority_class(const Object& priority, Records& records) {
  store(records.priority_classes, priority.key, priority.whole["value"].integer());
}

void add_budget(const Object& budget, Records& records) {
  const io::Json spec = budget.whole["spec"];
  const io::Json status = budget.whole["status"];
  const std::string_view policy = spec["unhealthyPodEvictionPolicy"].text();
  const std::int64_t generation = budget.metadata["generation"].integer();
  // The API server refuses evictions until the budget's controller has caught up.
  const bool stale = status["observedGeneration"].integer(generation) < generation;
  const std::int64_t desired = status["desiredHealthy"].integer();
  const bool healthy = desired > 0 && status["currentHealthy"].integer() >= desired;
  store(records.budgets, budget.key,
        BudgetRecord{
            .pods = {decode_label_selector(spec["selector"]), {std::string(namespace_of(budget.metadata))}},
            .allowed = stale ? 0 : std::max(0, status["disruptionsAllowed"].int32()),
            .met = !stale && status["currentHealthy"].integer() >= desired,
            .unready_leave_freely = policy == "AlwaysAllow" || healthy,
            .understood = policy.empty() || policy == "AlwaysAllow" || policy == "IfHealthyBudget"});
}

bool is_for_one_node(const std::vector<std::string>& access_modes) {
  return std::ranges::none_of(access_modes, [](const std::string& mode) { return mode.ends_with("Many"); });
}

void add_claim(const Object& claim, Records& records) {
  store(records.claims, claim.key, decode_claim(claim.whole));
}

std::string driver_of(io::Json spec) {
  for (const io::Json source : spec.members()) {
    if (const std::string_view driver = driver_replacing(source.key()); source.present() && !driver.empty())
      return std::string(driver);
  }
  return spec["csi"]["driver"].string();
}

void add_volume(const Object& volume, Records& records) {
  const io::Json spec = volume.whole["spec"];
  VolumeRecord record{.node_affinity = decode_node_selector(spec["nodeAffinity"]["required"]),
                      .driver = driver_of(spec),
                      .is_local = spec["hostPath"].present() || spec["local"].present(),
                      .needs_driver = spec["csi"].present()};
  if (record.node_affinity) {
    for (NodeTerm& term : *record.node_affinity) term.name.clear();
  }
  for (const io::Json label : volume.metadata["labels"].members()) {
    const std::string_view key = label.key();
    const bool topology =
        key.starts_with("topology.kubernetes.io/") || key.starts_with("failure-domain.beta.kubernetes.io/");
    if (topology && (key.ends_with("/zone") || key.ends_with("/region"))) {
      record.zone_labels.emplace_back(key, label.text());
    }
  }
  std::ranges::sort(record.zone_labels);
  if (const io::Json claim = spec["claimRef"]; claim.present()) {
    record.claim = fmt::format("{}/{}", namespace_of(claim), claim["name"].text());
  }
  record.one_node_only = is_for_one_node(decode_strings(spec["accessModes"]));
  store(records.volumes, volume.key, std::move(record));
}

void add_csi_drivers(const Object& node, Records& records) {
  Amounts limits;
  for (const io::Json driver : node.whole["spec"]["drivers"].elements()) {
    const io::Json count = driver["allocatable"]["count"];
    limits.emplace_back(driver["name"].text(),
                        count.present() ? count.integer_within(0, kLargestAmount) : kLargestAmount);
  }
  std::ranges::sort(limits);
  store(records.csi_drivers, node.key, std::move(limits));
}

void add_namespace(const Object& space, Records& records) {
  store(records.namespaces, space.key, decode_labels(space.metadata["labels"]));
  if (space.key == "kube-system") records.identity = space.metadata["uid"].string();
}

void add_deployment(const Object& deployment, Records& records) {
  store(records.recreates, deployment.key, deployment.whole["spec"]["strategy"]["type"].text() == "Recreate");
}

void add_node_usage(const Object& metrics, Records& records) {
  const io::Json usage = metrics.whole["usage"];
  if (!usage["cpu"].present() || !usage["memory"].present()) return;
  store(records.node_usage, metrics.key,
        Reading{to_amount("cpu", read_quantity(usage["cpu"])),
                to_amount("memory", read_quantity(usage["memory"]))});
}

void add_pod_usage(const Object& metrics, Records& records) {
  const io::Json::Range containers = metrics.whole["containers"].elements();
  if (containers.empty()) return;
  Nanos cpu = 0;
  Nanos memory = 0;
  for (const io::Json container : containers) {
    const io::Json usage = container["usage"];
    // A pod with a partial reading gets none, because the sum would make it look idler than it is.
    if (!usage["cpu"].present() || !usage["memory"].present()) return;
    cpu += read_quantity(usage["cpu"]);
    memory += read_quantity(usage["memory"]);
  }
  store(records.pod_usage, metrics.key, Reading{to_amount("cpu", cpu), to_amount("memory", memory)});
}

void add_config_map(const Object& map, Records& records) {
  if (map.key.ends_with("/cluster-autoscaler-status")) records.has_cluster_autoscaler = true;
}

void add_machine(const Object& machine, Records& records) {
  store(records.machines, machine.key, decode_machine(machine.whole));
}

void add_migration(const Object& migration, Records& records) {
  if (is_final_phase(migration.whole["status"]["phase"].text())) return;
  store(records.migrations, migration.key,
        fmt::format("{}/{}", namespace_of(migration.metadata), migration.whole["spec"]["vmiName"].text()));
}

template <auto... Tables>
void erase_from(const std::string& key, Records& records) {
  ((records.*Tables).erase(key), ...);
}

struct Decoder {
  std::string_view kind;
  bool namespaced;
  void (*add)(const Object&, Records&);
  /// This is null for a kind that is never watched.
  void (*erase)(const std::string&, Records&) = nullptr;
  /// The API group of a custom resource.
  std::string_view group;

  /// An item of a list may lack its version.
  [[nodiscard]] bool reads(std::string_view api_version) const {
    if (group.empty()) return !is_custom(api_version);
    return api_version.empty() || api_version.substr(0, api_version.find('/')) == group;
  }
};

constexpr std::array kDecoders{
    Decoder{"Pod", true, add_pod, erase_from<&Records::pods, &Records::lives, &Records::applicants>},
    Decoder{"Node", false, add_node, erase_from<&Records::nodes>},
    Decoder{"PodDisruptionBudget", true, add_budget, erase_from<&Records::budgets>},
    Decoder{"PersistentVolumeClaim", true, add_claim, erase_from<&Records::claims>},
    Decoder{"PersistentVolume", false, add_volume, erase_from<&Records::volumes>},
    Decoder{"CSINode", false, add_csi_drivers, erase_from<&Records::csi_drivers>},
    Decoder{"Namespace", false, add_namespace, erase_from<&Records::namespaces>},
    Decoder{"Deployment", true, add_deployment, erase_from<&Records::recreates>},
    Decoder{"PriorityClass", false, add_priority_class, erase_from<&Records::priority_classes>},
    Decoder{kubevirt::kMachineKind, true, add_machine, erase_from<&Records::machines>, kubevirt::kGroup},
    Decoder{kubevirt::kMigrationKind, true, add_migration, erase_from<&Records::migrations>,
            kubevirt::kGroup},
    Decoder{"NodeMetrics", false, add_node_usage},
    Decoder{"PodMetrics", true, add_pod_usage},
    Decoder{"ConfigMap", true, add_config_map},
};

std::string key_of(const Decoder& decoder, io::Json metadata) {
  std::string key;
  if (decoder.namespaced) key.append(namespace_of(metadata)).append("/");
  return key.append(metadata.required("name").text());
}

/// Returns whether an unknown kind is a damaged or wrongly cased one. Skipping such objects would silently
/// give a smaller cluster.
bool is_misspelt(std::string_view kind) {
  return std::ranges::any_of(kind, [](unsigned char symbol) { return std::isalnum(symbol) == 0; }) ||
         std::ranges::any_of(
             kDecoders, [&](const Decoder& known) { return lower_case(known.kind) == lower_case(kind); });
}

}  // namespace

ClaimRecord decode_claim(io::Json claim) {
  const io::Json spec = claim["spec"];
  const std::vector<std::string> modes = decode_strings(spec["accessModes"]);
  return {.volume = spec["volumeName"].string(),
          .deleting = claim["metadata"]["deletionTimestamp"].present(),
          .storage_class = spec["storageClassName"].string(),
          .single_writer = !modes.empty() && is_for_one_node(modes),
          .single_pod = std::ranges::count(modes, "ReadWriteOncePod") > 0};
}

bool is_custom(std::string_view api_version) {
  const std::string_view group = api_version.substr(0, api_version.find('/'));
  return group.find('.') != std::string_view::npos && !group.ends_with(".k8s.io");
}

void decode(io::Json object, std::string_view kind, std::int64_t now, Records& records) {
  const auto* decoder = std::ranges::find(kDecoders, kind, &Decoder::kind);
  if (decoder == kDecoders.end()) {
    if (is_misspelt(kind)) object.fail(fmt::format("Kubernetes has no kind \"{}\"", kind));
    return;
  }
  if (!decoder->reads(object["apiVersion"].text())) return;
  if (!records.kinds.contains(kind)) records.kinds.emplace(kind);

  const io::Json metadata = object.required("metadata");
  const Object named{object, metadata, key_of(*decoder, metadata), now};
  try {
    decoder->add(named, records);
  } catch (const io::JsonError& error) {
    throw io::JsonError(fmt::format("{} {}: {}", kind, named.key, error.what()), error.lines_down);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} {}: {}", kind, named.key, error.what()));
  }
}

void forget(io::Json object, std::string_view kind, Records& records) {
  const Decoder& decoder = *std::ranges::find(kDecoders, kind, &Decoder::kind);
  decoder.erase(key_of(decoder, object.required("metadata")), records);
}

}  // namespace evenkeel::kubernetes
