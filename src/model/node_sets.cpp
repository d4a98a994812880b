#include "model/node_sets.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace evenkeel {
namespace {

using WorkSize = std::array<double, 3>;
using NodeLists = std::vector<std::vector<NodeId>>;

void add_work(WorkSize& sum, const WorkSize& more) {
  std::ranges::transform(sum, more, sum.begin(), std::plus{});
}

class SetFinder {
 public:
  explicit SetFinder(const Cluster& cluster) : cluster_(cluster), count_on_(cluster.nodes.size()) {
    for (const NodeId id : cluster.nodes.ids()) leader_.add(id);
  }

  /// Returns the nodes of each set that has work of its own.
  NodeLists find(const std::vector<ConfinedWork>& work) {
    std::vector<const ConfinedWork*> small;
    for (const ConfinedWork& own : work) {
      const std::vector<NodeId> nodes = allowed_for(own);
      for (const NodeId id : nodes) count_on_[id] += own.size.back();
      if (!join(nodes, [&](NodeId id) { return fills_a_tenth(own.size, id); })) small.push_back(&own);
    }
    // Work that is too small by itself counts together with all other work that spans the same sets.
    std::map<std::set<NodeId>, WorkSize> spans;
    for (const ConfinedWork* own : small) {
      std::set<NodeId> leaders;
      for (const NodeId id : allowed_for(*own)) leaders.insert(leader_of(id));
      add_work(spans[leaders], own->size);
    }
    for (const auto& span : spans) {
      join({span.first.begin(), span.first.end()}, [&](NodeId id) {
        return fills_a_tenth(span.second, id) || 2 * span.second.back() >= count_on_[id];
      });
    }
    std::map<NodeId, std::vector<NodeId>> by_leader;
    for (const NodeId id : homes_) by_leader.try_emplace(leader_of(id));
    for (const NodeId id : leader_.ids()) {
      if (const auto set = by_leader.find(leader_of(id)); set != by_leader.end()) set->second.push_back(id);
    }
    NodeLists sets;
    for (auto& entry : by_leader) sets.push_back(std::move(entry.second));
    return sets;
  }

 private:
  [[nodiscard]] std::vector<NodeId> allowed_for(const ConfinedWork& work) const {
    std::vector<NodeId> nodes;
    for (const NodeId id : cluster_.nodes.ids()) {
      if (work.may_run_on(cluster_, id) && cluster_.nodes[id].aside.empty()) nodes.push_back(id);
    }
    return nodes;
  }

  [[nodiscard]] bool fills_a_tenth(const WorkSize& size, NodeId id) const {
    return std::ranges::any_of(std::array{kCpu, kMemory}, [&](ResourceId resource) {
      const double amount = size.at(index(resource));
      return amount > 0 && 10 * amount >= static_cast<double>(cluster_.nodes[id].capacity[resource]);
    });
  }

  NodeId leader_of(NodeId id) {
    while (leader_[id] != id) id = leader_[id] = leader_[leader_[id]];
    return id;
  }

  /// Joins those of the nodes to which some work matters, and returns whether all are then in one set.
  template <typename Matters>
  bool join(const std::vector<NodeId>& nodes, Matters matters) {
    if (nodes.empty()) return true;
    std::optional<NodeId> first;
    for (const NodeId id : nodes) {
      if (!matters(id)) continue;
      first = first.value_or(leader_of(id));
      leader_[leader_of(id)] = *first;
    }
    const NodeId leader = leader_of(nodes.front());
    const bool whole = std::ranges::all_of(nodes, [&](NodeId id) { return leader_of(id) == leader; });
    if (whole) homes_.push_back(leader);
    return whole;
  }

  const Cluster& cluster_;
  Table<NodeId, NodeId> leader_;
  /// How many workloads may run on each node.
  Table<NodeId, double> count_on_;
  /// A node of each set to which some work is confined.
  std::vector<NodeId> homes_;
};

/// The lower the result, the better a label with this key tells a reader what its nodes are for.
std::ptrdiff_t rank_of_key(std::string_view key) {
  constexpr std::array<std::string_view, 6> kHints{"pool", "group", "role", "dedicated", "io/os", "io/arch"};
  const auto is_in_key = [&](std::string_view hint) { return key.find(hint) != std::string_view::npos; };
  return std::ranges::find_if(kHints, is_in_key) - kHints.begin();
}

/// Names each set by a label that all its nodes have and those of no other set, or else by its first node.
void name_sets(const NodeLists& sets, Cluster& cluster) {
  std::map<Labels::value_type, std::size_t> bearers;
  for (const std::vector<NodeId>& set : sets) {
    for (const NodeId id : set) {
      for (const auto& label : cluster.nodes[id].labels) ++bearers[label];
    }
  }
  for (const std::vector<NodeId>& set : sets) {
    const Node& first = cluster.nodes[set.front()];
    Labels own = first.labels;
    std::erase_if(own, [&](const auto& label) {
      return bearers.at(label) != set.size() || !std::ranges::all_of(set, [&](NodeId id) {
               return std::ranges::binary_search(cluster.nodes[id].labels, label);
             });
    });
    const auto best = std::ranges::min_element(
        own, {}, [](const auto& label) { return std::pair{rank_of_key(label.first), label.first.size()}; });
    const std::string name =
        best == own.end() ? "nodes like " + first.name : best->first + "=" + best->second;
    for (const NodeId id : set) cluster.nodes[id].node_set = name;
  }
}

/// Control planes tolerate a few system-critical workloads, so those make no node usable.
bool is_ordinary_work(const Profile& profile) {
  return std::ranges::none_of(profile.protections, [](const Protection& own) {
    return own.kind < ProtectionKind::kDrainOnly || own.kind == ProtectionKind::kSystemCritical;
  });
}

/// The placed work that could move, added up by what confines it. The most numerous comes first.
std::vector<ConfinedWork> confined_work(const Cluster& cluster) {
  Table<ProfileId, std::int64_t> counts(cluster.profiles.size());
  for (const Workload& workload : cluster.workloads) counts[workload.profile] += workload.node ? 1 : 0;
  std::map<std::pair<std::vector<FilterId>, std::vector<ResourceId>>, WorkSize> sums;
  for (const ProfileId id : counts.ids()) {
    const Profile& profile = cluster.profiles[id];
    if (counts[id] == 0 || !is_ordinary_work(profile)) continue;
    std::vector<ResourceId> devices;
    for (const auto& [resource, amount] : profile.requests) {
      if (amount > 0 && index(resource) >= WorkSize{}.size()) devices.push_back(resource);
    }
    WorkSize& sum = sums[{profile.filters, std::move(devices)}];
    for (std::size_t at = 0; at < sum.size(); ++at)
      sum.at(at) +=
          static_cast<double>(counts[id]) * static_cast<double>(profile.request(static_cast<ResourceId>(at)));
  }
  std::vector<ConfinedWork> work;
  for (const auto& [key, size] : sums) work.push_back({key.first, key.second, size});
  std::ranges::stable_sort(work, std::greater{}, [](const ConfinedWork& own) { return own.size.back(); });
  return work;
}

WorkSize size_of(const Node& node) {
  WorkSize size{};
  for (std::size_t at = 0; at < size.size(); ++at)
    size.at(at) = static_cast<double>(node.capacity[static_cast<ResourceId>(at)]);
  return size;
}

}  // namespace

bool ConfinedWork::may_run_on(const Cluster& cluster, NodeId node) const {
  return std::ranges::all_of(filters, [&](FilterId id) { return cluster.filters[id].allowed[node]; }) &&
         std::ranges::all_of(devices, [&](ResourceId id) { return cluster.nodes[node].capacity[id] > 0; });
}

void find_node_sets(Cluster& cluster, const std::vector<ConfinedWork>& work) {
  const NodeLists sets = SetFinder(cluster).find(work);
  if (sets.size() > 1) name_sets(sets, cluster);
}

void find_usable_nodes(Cluster& cluster) {
  const auto work = confined_work(cluster);
  if (work.empty()) return;
  WorkSize all_work{};
  WorkSize all_room{};
  for (const ConfinedWork& own : work) add_work(all_work, own.size);
  for (const Node& node : cluster.nodes) {
    if (node.aside.empty()) add_work(all_room, size_of(node));
  }
  // A node counts if the work that may run on it could bring it to half of the mean load, in any resource.
  const auto is_usable = [&](NodeId id) {
    const WorkSize room = size_of(cluster.nodes[id]);
    WorkSize possible{};
    for (const ConfinedWork& own : work) {
      if (!own.may_run_on(cluster, id)) continue;
      add_work(possible, own.size);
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

}  // namespace evenkeel
