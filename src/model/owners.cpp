#include "model/owners.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/words.h"

namespace evenkeel {

std::string mention(const Cluster& cluster, const std::vector<WorkloadId>& workloads, Mentions& mentions) {
  mentions.push_back(workloads);
  return some_of(names_of(cluster, workloads));
}

std::vector<std::string> owners_of(const Cluster& cluster, const std::vector<WorkloadId>& workloads) {
  std::vector<std::pair<WorkloadId, std::int64_t>> counts;
  std::map<std::string_view, std::size_t> positions;
  for (const WorkloadId id : workloads) {
    const std::string& owner = cluster.profile_of(id).owner;
    const std::size_t at =
        owner.empty() ? counts.size() : positions.try_emplace(owner, counts.size()).first->second;
    if (at == counts.size()) counts.emplace_back(id, 0);
    ++counts[at].second;
  }
  std::ranges::stable_sort(counts, std::greater{}, [](const auto& entry) { return entry.second; });
  std::vector<std::string> entries;
  for (const auto& [first, count] : counts) {
    entries.push_back(count == 1 ? cluster.title(first)
                                 : fmt::format("{} of {}", grouped(count), cluster.profile_of(first).owner));
  }
  return entries;
}

std::string by_owner(const Cluster& cluster, std::string text, const Mentions& mentions) {
  std::vector<std::pair<std::string, std::string>> phrases;
  for (const std::vector<WorkloadId>& workloads : mentions) {
    const std::vector<std::string> names = names_of(cluster, workloads);
    std::vector<std::string> owners = owners_of(cluster, workloads);
    if (owners.size() == names.size()) continue;
    constexpr std::size_t kMostOwners = 4;
    if (const std::size_t all = owners.size(); all > kMostOwners) {
      owners.resize(kMostOwners - 1);
      owners.push_back(fmt::format("those of {} more owners", all - owners.size()));
    }
    phrases.emplace_back(some_of(names), some_of(owners, kMostOwners));
  }
  // A short list can be the end of a longer one, so the longer goes first.
  std::ranges::stable_sort(phrases, std::greater{}, [](const auto& phrase) { return phrase.first.size(); });
  for (const auto& [names, owners] : phrases) {
    if (const std::size_t at = text.find(names); at != std::string::npos)
      text.replace(at, names.size(), owners);
  }
  return text;
}

std::vector<WorkloadId> replicas_of(const Cluster& cluster, std::string_view owner) {
  std::map<std::string_view, std::vector<WorkloadId>> matches;
  const std::string ending = fmt::format("/{}", owner);
  for (const WorkloadId id : cluster.workloads.ids()) {
    const std::string& own = cluster.profile_of(id).owner;
    if (!own.empty() && (own == owner || own.ends_with(ending))) matches[own].push_back(id);
  }
  return matches.size() == 1 ? matches.begin()->second : std::vector<WorkloadId>{};
}

}  // namespace evenkeel
