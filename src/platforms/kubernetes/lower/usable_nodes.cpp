#include <algorithm>
#include <array>

#include "model/node_sets.h"
#include "platforms/kubernetes/lower/lowering.h"

// A node that work cannot use stays empty however the rest is arranged. If it counted in the spread,
// balancing would chase a goal out of reach, and advise lifting protections that are not in its way.
namespace evenkeel::kubernetes {
namespace {

/// Processors, memory and pod slots, which are the first three resources. Slots stand for pods that request
/// nothing.
using Size = std::array<double, 3>;

/// Control planes tolerate a few system-critical pods, so those make no node usable.
bool is_ordinary_work(const Profile& profile) {
  return std::ranges::none_of(profile.protections, [](const Protection& own) {
    return own.kind < ProtectionKind::kDrainOnly || own.kind == ProtectionKind::kSystemCritical;
  });
}

/// The placed work that could move, added up by what confines it. The most numerous comes first.
std::vector<ConfinedWork> confined_work(const Cluster& cluster) {
  Table<ProfileId, std::int64_t> counts(cluster.profiles.size());
  for (const Workload& pod : cluster.workloads) counts[pod.profile] += pod.node ? 1 : 0;
  std::map<std::pair<std::vector<FilterId>, std::vector<ResourceId>>, Size> sums;
  for (const ProfileId id : counts.ids()) {
    const Profile& profile = cluster.profiles[id];
    if (counts[id] == 0 || !is_ordinary_work(profile)) continue;
    std::vector<ResourceId> devices;
    for (const auto& [resource, amount] : profile.requests) {
      if (amount > 0 && index(resource) >= Size{}.size()) devices.push_back(resource);
    }
    Size& sum = sums[{profile.filters, std::move(devices)}];
    for (std::size_t at = 0; at < sum.size(); ++at)
      sum.at(at) +=
          static_cast<double>(counts[id]) * static_cast<double>(profile.request(static_cast<ResourceId>(at)));
  }
  std::vector<ConfinedWork> work;
  for (const auto& [key, size] : sums) work.push_back({key.first, key.second, size});
  std::ranges::stable_sort(work, std::greater{}, [](const ConfinedWork& own) { return own.size.back(); });
  return work;
}

Size size_of(const Node& node) {
  Size size{};
  for (std::size_t at = 0; at < size.size(); ++at)
    size.at(at) = static_cast<double>(node.capacity[static_cast<ResourceId>(at)]);
  return size;
}

void add_to(Size& sum, const Size& more) { std::ranges::transform(sum, more, sum.begin(), std::plus{}); }

}  // namespace

void lower_usable_nodes(Lowering& lowering) {
  Cluster& cluster = lowering.cluster;
  const auto work = confined_work(cluster);
  if (work.empty()) return;
  Size all_work{};
  Size all_room{};
  for (const ConfinedWork& own : work) add_to(all_work, own.size);
  for (const Node& node : cluster.nodes) {
    if (node.aside.empty()) add_to(all_room, size_of(node));
  }
  // A node counts if the work that may run on it could bring it to half of the mean load, in any resource.
  const auto is_usable = [&](NodeId id) {
    const Size room = size_of(cluster.nodes[id]);
    Size possible{};
    for (const ConfinedWork& own : work) {
      if (!own.may_run_on(cluster, id)) continue;
      add_to(possible, own.size);
      for (std::size_t at = 0; at < room.size(); ++at) {
        if (possible.at(at) > 0 && 2 * possible.at(at) * all_room.at(at) >= all_work.at(at) * room.at(at))
          return true;
      }
    }
    return false;
  };
  for (const NodeId id : cluster.nodes.ids())
    cluster.nodes[id].outside_spread = cluster.nodes[id].aside.empty() && !is_usable(id);
  find_node_sets(cluster, work);
}

}  // namespace evenkeel::kubernetes
