#include "model/owners.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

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

std::vector<WorkloadId> require_replicas_of(const Cluster& cluster, const std::string& owner,
                                            std::string_view flag) {
  if (std::vector<WorkloadId> replicas = replicas_of(cluster, owner); !replicas.empty()) return replicas;
  std::set<std::string> owners;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const std::string& own = cluster.profile_of(id).owner;
    if (own.empty()) continue;
    if (owner.starts_with(own + "-") && cluster.workloads[id].name.starts_with(owner + "-"))
      return replicas_of(cluster, own);
    owners.insert(own);
  }
  if (owners.empty())
    throw PolicyError(fmt::format("{}: no {} here has an owner with replicas.", flag, cluster.noun));
  std::vector<std::string> namesakes;
  std::ranges::copy_if(owners, std::back_inserter(namesakes),
                       [&](const std::string& own) { return own.ends_with("/" + owner); });
  if (!namesakes.empty())
    throw PolicyError(
        fmt::format("{}: \"{}\" could be {}. Give the full name.", flag, owner, some_of(namesakes)));
  throw PolicyError(fmt::format("{}: no {} belongs to \"{}\". The nearest owner is {}.", flag, cluster.noun,
                                owner, nearest(owner, {owners.begin(), owners.end()})));
}

}  // namespace evenkeel
