#include "platforms/kubernetes/lower/manifest.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/documents.h"
#include "io/json/json_writer.h"
#include "io/limits.h"
#include "model/names.h"
#include "platforms/kubernetes/decode/decode.h"
#include "platforms/kubernetes/decode/pod.h"
#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

using io::OrderedJson;

constexpr std::string_view kManifestRemedy = "Give a manifest that kubectl apply would take.";

/// One object of a manifest that creates pods.
struct Creator {
  std::string name;
  bool is_daemon_set = false;
  std::int64_t replicas = 1;
  PodShape shape;
  /// The claims of its template that have no volume yet, as `namespace/name`.
  std::vector<std::string> new_claims;
};

/// Does what the API server does to a new pod. A claim that has no volume yet gets one wherever the pod
/// lands, so it is taken out and returned.
std::vector<std::string> apply_defaults(OrderedJson& spec, const std::string& name_space,
                                        const Records& records) {
  for (const char* list : {"containers", "initContainers"}) {
    if (!spec[list].is_array()) continue;
    for (OrderedJson& container : spec[list]) {
      const OrderedJson limits = container["resources"]["limits"];
      for (const auto& limit : limits.items()) {
        if (OrderedJson& request = container["resources"]["requests"][limit.key()]; request.is_null())
          request = limit.value();
      }
    }
  }
  OrderedJson volumes = OrderedJson::array();
  std::vector<std::string> new_claims;
  for (OrderedJson volume : spec["volumes"]) {
    const bool is_claim = volume.contains("persistentVolumeClaim");
    const std::string key =
        is_claim ? name_space + "/" + volume["persistentVolumeClaim"].value("claimName", "") : "";
    const auto claim = records.claims.find(key);
    const bool is_new = is_claim ? claim == records.claims.end() || claim->second.volume.empty()
                                 : volume.contains("ephemeral");
    if (is_new && is_claim) new_claims.push_back(key);
    if (!is_new) volumes.push_back(std::move(volume));
  }
  spec["volumes"] = std::move(volumes);
  return new_claims;
}

NodeTerms only_on(const std::string& node) { return {{.name = {{"metadata.name", Match::kIn, {node}}}}}; }

/// Pods that share a single-node claim can run only on the node of the first, which is a pod affinity to a
/// label that they alone have. With ReadWriteOncePod they must also be apart, which leaves room for one.
void share_new_claim(const std::string& claim, const ClaimRecord& record, PodShape& shape) {
  if (!record.single_writer) return;
  const std::string key = "claim " + claim;
  shape.labels.emplace_back(key, "");
  std::ranges::sort(shape.labels);
  const PodTerm term{{Selector{{key, Match::kExists}}, {shape.name_space}}, "kubernetes.io/hostname"};
  shape.affinity.push_back(term);
  if (record.single_pod) shape.anti_affinity.push_back(term);
}

std::int64_t replicas_in(std::string_view kind, io::Json spec) {
  const auto count = [](io::Json number, std::int64_t otherwise) {
    return number.present() ? number.integer_within(0, io::kMostWorkloads) : otherwise;
  };
  if (kind == "Job")
    return spec["suspend"].flag()
               ? 0
               : std::min(count(spec["parallelism"], 1), count(spec["completions"], io::kMostWorkloads));
  return kind == "Pod" ? 1 : count(spec["replicas"], 1);
}

Creator read_creator(io::Json object, std::string_view text, std::int64_t now, const Records& records) {
  const std::string kind = object["kind"].string();
  const io::Json metadata = object.required("metadata");
  const std::string name =
      metadata["name"].present() ? metadata["name"].string() : metadata.required("generateName").string();
  const std::string name_space(namespace_of(metadata));
  const io::Json spec = object.required("spec");
  if (const io::Json pod = kind == "Pod" ? spec : spec.required("template").required("spec");
      pod["containers"].elements().empty())
    pod.fail("\"containers\" is missing");
  Creator creator{name_space + "/" + name, kind == "DaemonSet", replicas_in(kind, spec)};
  try {
    OrderedJson pod = OrderedJson::parse(text);
    if (kind != "Pod") pod = OrderedJson(pod["spec"]["template"]);
    pod["metadata"]["namespace"] = name_space;
    if (kind != "Pod")
      pod["metadata"]["ownerReferences"] = OrderedJson::array(
          {{{"kind", creator.is_daemon_set ? std::string(kNewDaemonSet) : kind}, {"name", name}}});
    pod["status"] = {{"phase", "Pending"}};
    creator.new_claims = apply_defaults(pod["spec"], name_space, records);
    io::JsonParser parser;
    const std::string made = io::compact(pod);
    const io::Json parsed = parser.parse(made);
    creator.shape = decode_pod({parsed["metadata"], parsed["spec"], parsed["status"]}, now);
    if (const std::string node = parsed["spec"]["nodeName"].string(); !node.empty() && !creator.is_daemon_set)
      creator.shape.node_affinity = only_on(node);
  } catch (const OrderedJson::exception&) {
    throw InputError(fmt::format("{} {}: a field of its pod has the wrong type", kind, name));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} {}: {}", kind, name, error.what()));
  }
  return creator;
}

std::vector<Creator> read_manifest(const std::string& path, std::int64_t now, const Records& records) {
  io::ByteSource source = io::ByteSource::open(path);
  io::JsonParser parser;
  std::vector<Creator> creators;
  std::map<std::string, ClaimRecord> claims = records.claims;
  io::read_pieces(source, {}, [&](const io::Piece& piece) {
    io::at_place(source.name(), piece.line, kManifestRemedy, [&] {
      const io::Json object = parser.parse_padded(piece.text);
      if (!object.is_object() || is_custom(object["apiVersion"].text())) return;
      if (object["kind"].text() == "PersistentVolumeClaim") {
        claims.emplace(
            fmt::format("{}/{}", namespace_of(object["metadata"]), object["metadata"]["name"].text()),
            decode_claim(object));
      }
      if (std::ranges::count(spelt("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "Pod"),
                             object["kind"].text()) > 0)
        creators.push_back(read_creator(object, piece.text, now, records));
    });
  });
  if (creators.empty())
    throw InputError(fmt::format("{}: it has no Deployment, StatefulSet, DaemonSet, Job or Pod. {}",
                                 source.name(), kManifestRemedy));
  for (Creator& creator : creators) {
    for (const std::string& claim : creator.new_claims) share_new_claim(claim, claims[claim], creator.shape);
  }
  return creators;
}

bool gets_a_daemon(const PodShape& shape, const NodeRecord& node) {
  const auto is_met = [&](const NodeTerm& term) { return selects(term.labels, node.labels); };
  const auto lets_in = [&](const Taint& taint) {
    return taint.effect == "PreferNoSchedule" || tolerates(shape, taint);
  };
  return selects(shape.node_selector, node.labels) && !node.cordoned &&
         std::ranges::all_of(node.taints, lets_in) &&
         (!shape.node_affinity || std::ranges::any_of(*shape.node_affinity, is_met));
}

void add_pods_of(const Creator& creator, Records& records) {
  std::int64_t number = 0;
  const auto add = [&](const PodShape* shape) {
    while (!records.pods.try_emplace(fmt::format("{}+{}", creator.name, ++number), PodRecord{shape}).second)
      continue;
  };
  if (!creator.is_daemon_set) {
    io::require_at_most(records.pods.size() + static_cast<std::size_t>(creator.replicas), io::kMostWorkloads,
                        "pods");
    const PodShape* shape = &*records.shapes.insert(creator.shape).first;
    for (std::int64_t made = 0; made < creator.replicas; ++made) add(shape);
    return;
  }
  for (const auto& [name, node] : records.nodes) {
    if (!gets_a_daemon(creator.shape, node)) continue;
    PodShape pinned = creator.shape;
    pinned.node_affinity = only_on(name);
    add(&*records.shapes.insert(std::move(pinned)).first);
  }
}

}  // namespace

void add_manifests(const Manifests& manifests, std::int64_t now, Records& records) {
  for (const std::string& path : manifests.added) {
    for (const Creator& creator : read_manifest(path, now, records)) add_pods_of(creator, records);
  }
  if (manifests.of_new_workload.empty()) return;
  std::vector<Creator> creators = read_manifest(manifests.of_new_workload, now, records);
  std::vector<std::string> names;
  for (const Creator& creator : creators) names.push_back(creator.name);
  if (creators.size() > 1 || creators.front().is_daemon_set) {
    throw InputError(
        fmt::format("--manifest: {} has {}, and fit counts the replicas of one workload. Use evenkeel plan "
                    "--add-work for it.",
                    manifests.of_new_workload, creators.size() > 1 ? some_of(names) : "a DaemonSet"));
  }
  records.pods[std::string(NewWorkload::kName)] = {
      &*records.shapes.insert(std::move(creators.front().shape)).first, ""};
}

}  // namespace evenkeel::kubernetes
