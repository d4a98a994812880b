#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/load_metric.h"
#include "model/names.h"
#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

constexpr std::string_view kCurrentPrefix = "topology.kubernetes.io/";
constexpr std::string_view kBetaPrefix = "failure-domain.beta.kubernetes.io/";

bool has_zone_labels(const Labels& labels) {
  return std::ranges::any_of(labels, [](const auto& label) {
    const std::string& key = label.first;
    return (key.starts_with(kCurrentPrefix) || key.starts_with(kBetaPrefix)) &&
           (key.ends_with("/zone") || key.ends_with("/region"));
  });
}

bool in_zone(const Labels& node, const std::string& key, const std::string& values) {
  if (!has_zone_labels(node)) return true;
  const std::string* own = find_label(node, key);
  if (own == nullptr && key.starts_with(kBetaPrefix)) {
    own = find_label(node, std::string(kCurrentPrefix) + key.substr(kBetaPrefix.size()));
  }
  return own != nullptr && ("__" + values + "__").find("__" + *own + "__") != std::string::npos;
}

class Volumes {
 public:
  explicit Volumes(Lowering& lowering) : lowering_(lowering) {
    for (const auto& [name, volume] : lowering.records.volumes) by_claim_.emplace(volume.claim, &volume);
    for (const Workload& workload : lowering.cluster.workloads) {
      for (const std::string& claim : claims_of(workload.profile)) ++users_[claim];
      const std::optional<NodeId> node = workload.node;
      if (!node || !lowering.shapes[workload.profile]->ready) continue;
      for (const std::string& driver : drivers_of(workload.profile)) mounted_.emplace(driver, *node);
    }
    for (const auto& [name, limits] : lowering.records.csi_drivers) {
      const auto node = lowering.cluster.find_node(name);
      if (!node) continue;
      for (const auto& [driver, count] : limits) {
        installed_.insert(driver);
        if (count == kLargestAmount) continue;
        const ResourceId resource = lowering.resource(resource_name(driver), kLargestAmount);
        lowering.cluster.nodes[*node].capacity[resource] = count;
      }
    }
  }

  void add(ProfileId profile) {
    for (const std::string& claim : claims_of(profile)) {
      const VolumeRecord* volume = volume_of(claim);
      if (volume == nullptr) {
        lowering_.protect(profile, ProtectionKind::kUnjudged, "its claim has no volume in the input");
        continue;
      }
      // The scheduler could place the pod on another node, where it would wait for the volume for ever.
      if (volume->one_node_only && users_[claim] > 1) {
        lowering_.protect(profile, ProtectionKind::kUnjudged, "shares a single-node volume with another pod");
      }
      protect(profile, claim, *volume);
      const std::vector<FilterId> reach = confine(profile, *volume);
      if (is_shared_by_replicas(profile, claim)) share(profile, claim, *volume, reach);
      attach(profile, volume->driver);
    }
    for (const std::string& driver : lowering_.shapes[profile]->inline_disks) attach(profile, driver);
    for (const std::string& driver : drivers_of(profile)) require_driver(profile, driver);
  }

  /// A volume that stays attached after its pod has gone still takes one of the node's places. This must
  /// follow the last add().
  void deduct_leftovers() {
    Cluster& cluster = lowering_.cluster;
    std::map<ResourceId, Table<NodeId, Amount>> used;
    for (const NodeId id : cluster.nodes.ids()) {
      for (const auto& [driver, attached] : lowering_.nodes[id]->attached_volumes) {
        const auto resource = cluster.find_resource(resource_name(driver));
        if (!resource || cluster.nodes[id].capacity[*resource] == kLargestAmount) continue;
        const auto [at, fresh] = used.try_emplace(*resource);
        if (fresh) at->second = loads(cluster, positions_of(cluster), {*resource, Figure::kRequested});
        Amount& room = cluster.nodes[id].capacity[*resource];
        room -= std::clamp<Amount>(attached - at->second[id], 0, room);
      }
    }
  }

 private:
  static std::string resource_name(const std::string& driver) { return "volumes/" + driver; }

  [[nodiscard]] std::set<std::string> claims_of(ProfileId profile) const {
    const PodShape& shape = *lowering_.shapes[profile];
    std::set<std::string> claims;
    for (const std::string& claim : shape.claims) claims.insert(shape.name_space + "/" + claim);
    return claims;
  }

  [[nodiscard]] const VolumeRecord* volume_of(const std::string& claim) const {
    const Records& records = lowering_.records;
    if (const auto known = records.claims.find(claim); known != records.claims.end()) {
      const auto volume = records.volumes.find(known->second.volume);
      return known->second.deleting || volume == records.volumes.end() ? nullptr : &volume->second;
    }
    // If the input lacks the claim, the volume that refers to it is used, unless several do: one of them is
    // then a released volume, and which cannot be told.
    return by_claim_.count(claim) == 1 ? by_claim_.find(claim)->second : nullptr;
  }

  [[nodiscard]] std::set<std::string> drivers_of(ProfileId profile) const {
    const std::vector<std::string>& own = lowering_.shapes[profile]->inline_drivers;
    std::set<std::string> drivers(own.begin(), own.end());
    for (const std::string& claim : claims_of(profile)) {
      if (const VolumeRecord* volume = volume_of(claim); volume != nullptr && volume->needs_driver)
        drivers.insert(volume->driver);
    }
    return drivers;
  }

  /// What a volume says about its pod holds whoever owns that pod. For a machine, KubeVirt says it instead.
  void protect(ProfileId profile, const std::string& claim, const VolumeRecord& volume) {
    const PodShape& shape = *lowering_.shapes[profile];
    if (shape.machine_part == MachinePart::kLauncher) return;
    if (std::ranges::count(shape.ephemeral_claims, claim.substr(shape.name_space.size() + 1)) > 0) return;
    const auto asked = lowering_.records.claims.find(claim);
    const bool single_writer = asked != lowering_.records.claims.end() && asked->second.single_writer;
    if ((single_writer || volume.one_node_only) && shape.owner.kind != "StatefulSet")
      lowering_.protect(profile, ProtectionKind::kStateful, "holds a single-writer claim");
    // A local volume that names its node keeps the pod there by that affinity, which no flag lifts.
    const auto is_pinned = [](const NodeTerm& term) { return std::ranges::any_of(term.labels, names_hosts); };
    if (volume.is_local && !(volume.node_affinity && std::ranges::all_of(*volume.node_affinity, is_pinned)))
      lowering_.protect(profile, ProtectionKind::kLocalStorage, "its claim is a folder on its node");
  }

  /// The scheduler does not ask whether a node has a volume's driver, and the pod would hang there. Nothing
  /// is known against a node whose CSINode the input lacks, or about a driver that no node lists. A driver
  /// that is restarting drops out of its CSINode, which must not drive out the pods that are ready with its
  /// volumes.
  void require_driver(ProfileId profile, const std::string& driver) {
    if (!installed_.contains(driver)) return;
    const auto& listed = lowering_.records.csi_drivers;
    lowering_.cluster.profiles[profile].filters.push_back(
        lowering_.filter(FilterKind::kHardware, "need for the volume driver " + driver, [&](NodeId node) {
          const auto own = listed.find(lowering_.cluster.nodes[node].name);
          return own == listed.end() || mounted_.contains({driver, node}) ||
                 std::ranges::count(own->second, driver, &Amounts::value_type::first) > 0;
        }));
  }

  /// Returns the filters that it has added.
  std::vector<FilterId> confine(ProfileId profile, const VolumeRecord& volume) {
    auto& filters = lowering_.cluster.profiles[profile].filters;
    const std::size_t others = filters.size();
    if (volume.node_affinity) {
      filters.push_back(
          lowering_.terms_filter(FilterKind::kHardware, "volume affinity", *volume.node_affinity));
    }
    for (const auto& label : volume.zone_labels) {
      const std::string words = fmt::format("volume in {}={}", label.first, label.second);
      filters.push_back(lowering_.filter(FilterKind::kHardware, words, [&](NodeId node) {
        return in_zone(lowering_.cluster.nodes[node].labels, label.first, label.second);
      }));
    }
    std::vector<FilterId> added(filters.begin() + static_cast<std::ptrdiff_t>(others), filters.end());
    for (const FilterId id : added) lowering_.cluster.filters[id].holds_data = true;
    return added;
  }

  /// A claim in a pod template is the same one for all replicas. A StatefulSet names each replica's own after
  /// the pod, and what an operator does shows only where pods share a claim today.
  [[nodiscard]] bool is_shared_by_replicas(ProfileId profile, const std::string& claim) const {
    const PodShape& shape = *lowering_.shapes[profile];
    if (std::ranges::count(shape.ephemeral_claims, claim.substr(shape.name_space.size() + 1)) > 0)
      return false;
    if (shape.owner.kind == "StatefulSet")
      return claim.find("-" + shape.owner.name + "-") == std::string::npos;
    return users_.at(claim) > 1 ||
           std::ranges::count(spelt("ReplicaSet", "ReplicationController", "Job"), shape.owner.kind) > 0;
  }

  void share(ProfileId profile, const std::string& claim, const VolumeRecord& volume,
             const std::vector<FilterId>& reach) {
    Boxed<SharedStorage>& boxed = lowering_.cluster.profiles[profile].shared_storage;
    SharedStorage shared = boxed ? *boxed : SharedStorage{};
    std::ranges::copy(reach, std::back_inserter(shared.filters));
    shared.is_single_node = shared.is_single_node || volume.one_node_only;
    const auto asked = lowering_.records.claims.find(claim);
    if (asked != lowering_.records.claims.end() && asked->second.single_pod) {
      shared.filters.push_back(lowering_.filter(FilterKind::kHardware,
                                                "a ReadWriteOncePod claim that is in use",
                                                [](NodeId /*node*/) { return false; }));
    }
    if (shared != SharedStorage{}) boxed.emplace(std::move(shared));
  }

  void attach(ProfileId profile, const std::string& driver) {
    const auto resource = lowering_.cluster.find_resource(resource_name(driver));
    if (!resource) return;
    auto& requests = lowering_.cluster.profiles[profile].requests;
    const auto known = std::ranges::find(requests, *resource, &Request::resource);
    if (known == requests.end()) {
      requests.push_back({*resource, 1});
    } else {
      ++known->amount;
    }
  }

  Lowering& lowering_;
  std::multimap<std::string, const VolumeRecord*> by_claim_;
  std::map<std::string, int> users_;
  /// The drivers that some node lists, and the nodes on which a ready pod uses each.
  std::set<std::string> installed_;
  std::set<std::pair<std::string, NodeId>> mounted_;
};

}  // namespace

void lower_volumes(Lowering& lowering) {
  Volumes volumes(lowering);
  for (const ProfileId profile : lowering.shapes.ids()) volumes.add(profile);
  volumes.deduct_leftovers();
}

}  // namespace evenkeel::kubernetes
