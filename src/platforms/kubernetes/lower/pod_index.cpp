#include <algorithm>

#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

// The API server puts this label on every namespace.
constexpr std::string_view kNameLabel = "kubernetes.io/metadata.name";

using Lists = std::vector<const std::vector<ProfileId>*>;

Lists lists_under(const std::unordered_map<std::string, std::vector<ProfileId>>& table,
                  const std::string& prefix, const std::vector<std::string>& keys) {
  Lists lists;
  for (const std::string& key : keys) {
    if (const auto found = table.find(prefix + key); found != table.end()) lists.push_back(&found->second);
  }
  return lists;
}

std::size_t total_size(const Lists& lists) {
  std::size_t total = 0;
  for (const auto* list : lists) total += list->size();
  return total;
}

}  // namespace

PodIndex::PodIndex(const Lowering& lowering) : lowering_(lowering) {
  for (const ProfileId profile : lowering.shapes.ids()) {
    const PodShape& shape = *lowering.shapes[profile];
    by_namespace_[shape.name_space].push_back(profile);
    for (const auto& [key, value] : shape.labels)
      by_label_[std::string(key).append("=").append(value)].push_back(profile);
    knows_namespaces_ = knows_namespaces_ && lowering.records.namespaces.contains(shape.name_space);
  }
}

std::vector<ProfileId> PodIndex::matching(const PodQuery& query) const {
  if (!query.selector) return {};
  Lists shortest;
  if (query.namespace_selector) {
    for (const auto& [name, profiles] : by_namespace_) shortest.push_back(&profiles);
  } else {
    shortest = lists_under(by_namespace_, "", query.namespaces);
  }
  for (const Requirement& requirement : *query.selector) {
    if (requirement.match != Match::kIn) continue;
    Lists lists = lists_under(by_label_, requirement.key + "=", requirement.values);
    if (total_size(lists) < total_size(shortest)) shortest = std::move(lists);
  }
  std::vector<ProfileId> found;
  for (const auto* list : shortest) {
    std::ranges::copy_if(*list, std::back_inserter(found), [&](ProfileId id) { return matches(query, id); });
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

bool PodIndex::matches(const PodQuery& query, ProfileId profile) const {
  const PodShape& shape = *lowering_.shapes[profile];
  return query.selector && selects(*query.selector, shape.labels) && covers(query, shape.name_space);
}

bool PodIndex::covers(const PodQuery& query, const std::string& name_space) const {
  if (std::ranges::find(query.namespaces, name_space) != query.namespaces.end()) return true;
  if (!query.namespace_selector) return false;
  const auto known = lowering_.records.namespaces.find(name_space);
  return std::ranges::all_of(*query.namespace_selector, [&](const Requirement& requirement) {
    if (requirement.key == kNameLabel) return holds(requirement, &name_space);
    // A namespace whose labels are unknown is taken to match, so that an anti-affinity is not broken by
    // mistake.
    return known == lowering_.records.namespaces.end() ||
           holds(requirement, find_label(known->second, requirement.key));
  });
}

bool PodIndex::unanswerable(const PodQuery& query) const {
  return !knows_namespaces_ && query.namespace_selector &&
         std::ranges::any_of(*query.namespace_selector,
                             [](const auto& part) { return part.key != kNameLabel; });
}

}  // namespace evenkeel::kubernetes
