#include "platforms/kubernetes/act/replacement_tracker.h"

#include <fmt/core.h>

#include <algorithm>

#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

/// A selector that every pod of the owner meets, so that a poll need not list a whole namespace.
std::string query_for(const Pod& pod) {
  if (pod.owner.kind == "StatefulSet") return "labelSelector=statefulset.kubernetes.io%2Fpod-name";
  for (const std::string_view key : {kTemplateHash, std::string_view("batch.kubernetes.io/controller-uid")}) {
    if (const std::string* value = find_label(pod.labels, key)) {
      return "labelSelector=" + io::url_encoded(fmt::format("{}={}", key, *value));
    }
  }
  return {};
}

}  // namespace

bool ReplacementTracker::Replicas::expects() const {
  return std::ranges::any_of(successors, [](const auto& entry) { return entry.second.empty(); });
}

std::vector<const Pod*> ReplacementTracker::members(const Pod& old) {
  const std::pair key{old.name_space, query_for(old)};
  if (!listed_.contains(key)) listed_.emplace(key, list_pods(*client_, key.first, key.second));
  std::vector<const Pod*> found;
  for (const Pod& pod : listed_[key]) {
    if (pod.owner.key == old.owner.key && !pod.terminating) found.push_back(&pod);
  }
  return found;
}

void ReplacementTracker::expect_successor(const Pod& old) {
  Replicas& replicas = replacements_[old.owner.key];
  if (!replicas.expects()) {
    for (const Pod* pod : members(old)) replicas.accounted.insert(pod->uid);
  }
  replicas.successors.try_emplace(old.uid);
}

std::optional<Pod> ReplacementTracker::successor(const Pod& old) {
  Replicas& replicas = replacements_[old.owner.key];
  std::string& claimed = replicas.successors[old.uid];
  for (const Pod* pod : members(old)) {
    const bool fits = old.owner.kind != "StatefulSet" || pod->name == old.name;
    if (claimed.empty() && fits && replicas.accounted.insert(pod->uid).second) claimed = pod->uid;
    if (pod->uid == claimed) return *pod;
  }
  return std::nullopt;
}

void ReplacementTracker::forget(const Pod& old) {
  const auto replicas = replacements_.find(old.owner.key);
  if (replicas == replacements_.end()) return;
  replicas->second.successors.erase(old.uid);
  if (replicas->second.successors.empty()) replacements_.erase(replicas);
}

void ReplacementTracker::release_strays(const Pod& old) {
  const Replicas& replicas = replacements_[old.owner.key];
  for (const Pod* pod : members(old)) {
    const auto claims = [&](const auto& entry) { return entry.second == pod->uid; };
    const bool unwanted = !replicas.expects() || replicas.accounted.contains(pod->uid);
    if (pod->gated && unwanted && std::ranges::none_of(replicas.successors, claims))
      lift_gate(*client_, *pod);
  }
}

std::vector<std::string> ReplacementTracker::blame(const Pod& old) {
  std::vector<std::string> names{old.key()};
  for (const Pod* pod : members(old)) names.push_back(pod->key());
  blamed_.insert(old.owner.key);
  return names;
}

}  // namespace evenkeel::kubernetes
