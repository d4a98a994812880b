#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

constexpr std::int32_t kReplicasApartWeight = 1;

/// What an owner's pods tell about it, since dumps seldom hold the owners.
struct Replicas {
  std::int32_t count = 0;
  bool all_ready = true;
  std::optional<BudgetId> pace;
  std::optional<RuleId> apart;
};

/// Argo Rollouts makes ReplicaSets as a Deployment does, under a label of its own.
constexpr std::string_view kRolloutHash = "rollouts-pod-template-hash";

/// Returns `namespace/name` of the object that made a pod's ReplicaSet and labels its pods with `hash_label`,
/// or an empty text.
std::string parent_of(const PodShape& shape, std::string_view hash_label) {
  const Owner& owner = shape.owner;
  const std::string* hash = find_label(shape.labels, hash_label);
  if (hash == nullptr || owner.kind != "ReplicaSet" || !owner.name.ends_with("-" + *hash)) return {};
  return shape.name_space + "/" + owner.name.substr(0, owner.name.size() - hash->size() - 1);
}

/// Returns what an operator calls the pod's owner, which for a ReplicaSet is the object that made it.
std::string owner_name(const PodShape& shape) {
  for (const std::string_view label : {kTemplateHash, kRolloutHash}) {
    if (std::string parent = parent_of(shape, label); !parent.empty()) return parent;
  }
  const bool named = !shape.owner.name.empty() && shape.owner.kind != "Node";
  return named ? shape.name_space + "/" + shape.owner.name : "";
}

/// Says why the pod and its replacement may not run at once. The text is empty if they may.
std::string_view obstacle_to_surge(const Records& records, const PodShape& shape) {
  if (shape.owner.kind == "StatefulSet") return "a StatefulSet's replacement has the same name";
  const std::string deployment = parent_of(shape, kTemplateHash);
  const auto recreates = records.recreates.find(deployment);
  const bool listed = recreates != records.recreates.end();
  if (deployment.empty() || (!listed && records.kinds.contains("Deployment")))
    return "it is of no Deployment";
  if (listed && recreates->second) return "its Deployment's strategy is Recreate";
  if (!shape.exclusives.empty()) return "it holds a host port or an inline disk";
  return shape.writes_claims ? "it has a writable claim" : "";
}

/// Returns the Deployment, Rollout, StatefulSet or CloneSet that a pod belongs to, and the pod's revision of
/// it.
std::optional<std::pair<std::string, std::string>> revision_of(const PodShape& shape) {
  for (const std::string_view label : {kTemplateHash, kRolloutHash}) {
    if (const std::string parent = parent_of(shape, label); !parent.empty())
      return std::pair{fmt::format("{} {}", label, parent), shape.owner.name};
  }
  if (const std::string* hash = find_label(shape.labels, "controller-revision-hash")) {
    return std::pair{shape.owner.key, *hash};
  }
  return std::nullopt;
}

void protect_rollouts(Lowering& lowering) {
  std::unordered_map<std::string, std::vector<std::pair<std::string, ProfileId>>> revisions;
  for (const ProfileId profile : lowering.shapes.ids()) {
    if (auto revision = revision_of(*lowering.shapes[profile])) {
      revisions[revision->first].emplace_back(std::move(revision->second), profile);
    }
  }
  for (const auto& [owner, pods] : revisions) {
    const std::string& first = pods.front().first;
    if (std::ranges::all_of(pods, [&](const auto& pod) { return pod.first == first; })) continue;
    for (const auto& pod : pods)
      lowering.protect(pod.second, ProtectionKind::kDrainOnly, "its owner is rolling out");
  }
}

/// Adds the disruption budgets, and returns for each profile whether one limits its evictions.
Table<ProfileId, bool> lower_budgets(Lowering& lowering, const PodIndex& pods) {
  Table<ProfileId, bool> selected(lowering.shapes.size());
  Table<ProfileId, bool> paced(lowering.shapes.size());
  for (const auto& [name, record] : lowering.records.budgets) {
    const BudgetId budget = lowering.cluster.budgets.add({"disruption budget " + name, record.allowed});
    for (const ProfileId profile : pods.matching(record.pods)) {
      const PodShape& shape = *lowering.shapes[profile];
      // A machine is migrated, not evicted, so no disruption budget has a say.
      if (shape.pending || shape.machine_part == MachinePart::kLauncher) continue;
      if (selected[profile]) {
        lowering.protect(profile, ProtectionKind::kNever,
                         "several disruption budgets select it, so it cannot be evicted");
      }
      selected[profile] = true;
      if (!shape.ready && !record.understood) {
        lowering.protect(profile, ProtectionKind::kNever,
                         "unready under an eviction policy that evenkeel does not know");
      }
      // A surge adds a healthy pod before it evicts one, so it takes nothing from a budget that is met.
      if (lowering.surge && record.met) continue;
      if (shape.ready || !record.unready_leave_freely) {
        lowering.cluster.profiles[profile].budgets.push_back(budget);
        paced[profile] = true;
      }
    }
  }
  return paced;
}

std::unordered_map<std::string, Replicas> count_replicas(const Lowering& lowering) {
  std::unordered_map<std::string, Replicas> owners(lowering.headcounts.size());
  for (const auto& [shape, headcount] : lowering.headcounts) {
    if (shape->terminating) continue;
    Replicas& replicas = owners[shape->replica_set()];
    replicas.count += headcount.pods;
    replicas.all_ready = replicas.all_ready && shape->ready && headcount.all_placed;
  }
  return owners;
}

/// Protects only and unready replicas, and gives a pace to those that no budget has `paced`.
void lower_replicas(Lowering& lowering, const Table<ProfileId, bool>& paced) {
  Cluster& cluster = lowering.cluster;
  auto owners = count_replicas(lowering);
  for (const ProfileId profile : lowering.shapes.ids()) {
    const PodShape& shape = *lowering.shapes[profile];
    cluster.profiles[profile].owner = owner_name(shape);
    if (shape.owner.key.empty() || shape.per_node || shape.terminating) continue;
    if (shape.machine_part == MachinePart::kLauncher) continue;
    Replicas& replicas = owners[shape.replica_set()];
    if (!replicas.all_ready)
      lowering.protect(profile, ProtectionKind::kDrainOnly, "its owner has an unready replica");
    if (const std::string_view why = lowering.surge ? obstacle_to_surge(lowering.records, shape) : "";
        !why.empty()) {
      lowering.protect(profile, ProtectionKind::kNever, fmt::format("cannot --surge, because {}", why));
    }
    if (replicas.count == 1) {
      if (!lowering.surge) lowering.protect(profile, ProtectionKind::kDowntime, "only replica");
      continue;
    }
    const std::string words = fmt::format("replicas of {}/{}", shape.name_space, shape.owner.name);
    if (!replicas.apart) {
      replicas.apart =
          cluster.rules.add({.words = words, .topology = kHosts, .preference = kReplicasApartWeight});
    }
    lowering.enrol(profile, {*replicas.apart, true, true});
    if (paced[profile]) continue;
    if (!replicas.pace)
      replicas.pace = cluster.budgets.add({"a tenth of the " + words, (replicas.count + 9) / 10});
    cluster.profiles[profile].budgets.push_back(*replicas.pace);
  }
}

}  // namespace

void lower_disruption(Lowering& lowering, const PodIndex& pods) {
  lower_replicas(lowering, lower_budgets(lowering, pods));
  protect_rollouts(lowering);
}

}  // namespace evenkeel::kubernetes
