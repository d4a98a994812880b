#include "platforms/kubernetes/families.h"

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

bool Families::Family::expects() const {
  return std::ranges::any_of(successors, [](const auto& entry) { return entry.second.empty(); });
}

std::vector<const Pod*> Families::members(const Pod& old) {
  const std::pair key{old.name_space, query_for(old)};
  if (!listed_.contains(key)) listed_.emplace(key, list_pods(*client_, key.first, key.second));
  std::vector<const Pod*> found;
  for (const Pod& pod : listed_[key]) {
    if (pod.owner.key == old.owner.key && !pod.terminating) found.push_back(&pod);
  }
  return found;
}

void Families::expect_successor(const Pod& old) {
  Family& family = families_[old.owner.key];
  if (!family.expects()) {
    for (const Pod* pod : members(old)) family.accounted.insert(pod->uid);
  }
  family.successors.try_emplace(old.uid);
}

std::optional<Pod> Families::successor(const Pod& old) {
  Family& family = families_[old.owner.key];
  std::string& claimed = family.successors[old.uid];
  for (const Pod* pod : members(old)) {
    const bool fits = old.owner.kind != "StatefulSet" || pod->name == old.name;
    if (claimed.empty() && fits && family.accounted.insert(pod->uid).second) claimed = pod->uid;
    if (pod->uid == claimed) return *pod;
  }
  return std::nullopt;
}

void Families::forget(const Pod& old) {
  const auto family = families_.find(old.owner.key);
  if (family == families_.end()) return;
  family->second.successors.erase(old.uid);
  if (family->second.successors.empty()) families_.erase(family);
}

void Families::release_strays(const Pod& old) {
  const Family& family = families_[old.owner.key];
  for (const Pod* pod : members(old)) {
    const auto claims = [&](const auto& entry) { return entry.second == pod->uid; };
    const bool unwanted = !family.expects() || family.accounted.contains(pod->uid);
    if (pod->gated && unwanted && std::ranges::none_of(family.successors, claims)) lift_gate(*client_, *pod);
  }
}

std::vector<std::string> Families::blame(const Pod& old) {
  std::vector<std::string> names{old.key()};
  for (const Pod* pod : members(old)) names.push_back(pod->key());
  blamed_.insert(old.owner.key);
  return names;
}

}  // namespace evenkeel::kubernetes
