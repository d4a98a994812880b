#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "planner/aims.h"
#include "planner/round.h"
#include "planner/sizing.h"

namespace evenkeel::planner {
namespace {

constexpr std::string_view kBooked = "waiting work needs it";

struct Seat {
  Tier tier = Tier::kOpen;
  /// In the hopeful cluster.
  NodeId node{};
  /// Null for an open node that is in no pool.
  PoolSizing* pool = nullptr;
  std::size_t member = 0;
  bool empty = false;
  bool taken_whole = false;
};

/// Adds a twin of a node, with the room that its per-node workloads leave.
NodeId add_twin(Cluster& cluster, NodeId model) {
  Node twin = cluster.nodes[model];
  twin.name = fmt::format("~{:07}", cluster.nodes.size());
  for (const Workload& workload : cluster.workloads) {
    if (workload.node != model || !cluster.profiles[workload.profile].per_node) continue;
    for (const auto& [resource, amount] : cluster.profiles[workload.profile].requests)
      twin.capacity[resource] -= amount;
  }
  for (Filter& filter : cluster.filters)
    filter.allowed.add(filter.kind != FilterKind::kPin && filter.allowed[model]);
  for (Topology& topology : cluster.topologies) {
    const std::int32_t domain = topology.domain[model];
    const bool by_host = domain != kNoDomain && std::ranges::count(topology.domain, domain) == 1;
    topology.domain.add(by_host ? std::ranges::max(topology.domain) + 1 : domain);
  }
  return cluster.nodes.add(std::move(twin));
}

/// Opens, in `hopeful`, every node that could be opened, and lists all that are then open.
std::vector<Seat> open_all(const Scope& scope, Sizing& sizing, Cluster& hopeful) {
  std::vector<Seat> seats;
  NodeSet pooled(hopeful.nodes.size());
  for (PoolSizing& pool : sizing.pools) {
    for (std::size_t at = 0; at < pool.members.size(); ++at) {
      const Member& member = pool.members[at];
      pooled[member.node] = true;
      if (member.tier == Tier::kOutOfPlay) continue;
      const NodeId id = member.exists ? member.node : add_twin(hopeful, member.node);
      seats.push_back({member.tier, id, &pool, at, member.residents == 0});
      if (member.tier == Tier::kOpen) continue;
      Node& node = hopeful.nodes[id];
      node.closure.reset();
      node.power = Power::kOn;
      node.own_use = node.own_use.value_or(Reading{});
    }
  }
  const NodeSet used = nodes_in_use(scope.cluster(), positions_of(scope.cluster()));
  for (const NodeId id : pooled.ids()) {
    if (!pooled[id] && !scope.role(id).closed) seats.push_back({.node = id, .empty = !used[id]});
  }
  // Open nodes that are in use come first, so that idle ones stay idle.
  std::ranges::stable_sort(seats, {}, [](const Seat& seat) { return std::pair{seat.tier, seat.empty}; });
  return seats;
}

/// Waiting work by priority, after the work that a drain must find room for.
std::vector<WorkloadId> demand_of(const Scope& scope) {
  const Cluster& cluster = scope.cluster();
  std::vector<WorkloadId> demand;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const auto node = cluster.workloads[id].node;
    const Profile& profile = cluster.profile_of(id);
    if (node ? scope.role(*node).drained && profile.occupies() && scope.holds(id, *node).empty()
             : unjudged(profile) == nullptr) {
      demand.push_back(id);
    }
  }
  std::ranges::stable_sort(demand, std::greater{}, [&](WorkloadId id) {
    return std::pair{cluster.workloads[id].node.has_value(), cluster.profile_of(id).priority};
  });
  return demand;
}

class Booking {
 public:
  Booking(const Scope& hopeful, std::vector<Seat> seats, Sizing& sizing)
      : scope_(hopeful),
        cluster_(hopeful.cluster()),
        layout_(hopeful, positions_of(cluster_)),
        placement_(starting_placement(layout_)),
        seats_(std::move(seats)),
        sizing_(sizing) {
    placement_.loads().set_targets(capped(layout_, Ceiling::kCapacity));
    for (const PoolSizing& pool : sizing.pools) room_[&pool] = pool.most - pool.wanted();
  }

  /// Books them all, or none. They are alike.
  bool book(std::span<const WorkloadId> together) {
    const search::Placement::Mark mark = placement_.mark();
    const bool whole = cluster_.profile_of(together.front()).needs_empty_node;
    auto room = room_;
    std::vector<std::pair<Seat*, WorkloadId>> taken;
    auto seat = seats_.begin();
    for (const WorkloadId id : together) {
      const Item item = layout_.item(id);
      // It may have come along with one that it must stay with.
      if (placement_.bin_of(item) != search::kNoBin) continue;
      const auto is_new = [&](const Seat& own) {
        return !is_wanted(own) && (taken.empty() || taken.back().first != &own);
      };
      seat = std::find_if(seat, seats_.end(), [&](const Seat& own) {
        return !own.taken_whole && (!whole || own.empty) && (!is_new(own) || room[own.pool] > 0) &&
               placement_.takes(item, layout_.bin(own.node));
      });
      if (seat == seats_.end()) {
        placement_.rollback(mark);
        return false;
      }
      if (is_new(*seat)) --room[seat->pool];
      placement_.move(item, layout_.bin(seat->node));
      taken.emplace_back(&*seat, id);
      if (whole) ++seat;
    }
    room_ = std::move(room);
    for (const auto& [own, id] : taken) keep(*own, id, whole);
    return true;
  }

 private:
  static bool is_wanted(const Seat& seat) {
    return seat.pool == nullptr || seat.pool->members[seat.member].wanted;
  }

  void keep(Seat& seat, WorkloadId id, bool whole) {
    seat.empty = false;
    seat.taken_whole = whole;
    if (seat.pool == nullptr) return;
    if (!is_wanted(seat)) seat.pool->add(seat.member, kBooked);
    if (seat.tier != Tier::kOpen) sizing_.provided_for.push_back(id);
    Member& member = seat.pool->members[seat.member];
    member.cause = kBooked;
    ++member.bookings;
    for (const ResourceId resource : {kCpu, kMemory})
      member.load.at(index(resource)) += amount_of(cluster_, id, {resource, scope_.figure()});
  }

  const Scope& scope_;
  const Cluster& cluster_;
  Layout layout_;
  search::Placement placement_;
  std::vector<Seat> seats_;
  Sizing& sizing_;
  /// How many more nodes each pool may take in.
  std::map<const PoolSizing*, std::int64_t> room_;
};

}  // namespace

void book_demand(const Scope& scope, Sizing& sizing) {
  const std::vector<WorkloadId> demand = demand_of(scope);
  if (demand.empty()) return;
  Cluster hopeful = scope.cluster();
  for (const WorkloadId id : demand) hopeful.workloads[id].node.reset();
  std::vector<Seat> seats = open_all(scope, sizing, hopeful);
  Policy policy = scope.policy();
  policy.relieve.clear();
  const Scope hopeful_scope(hopeful, std::move(policy));
  Booking booking(hopeful_scope, std::move(seats), sizing);
  for (auto first = demand.begin(); first != demand.end();) {
    const ProfileId profile = hopeful.workloads[*first].profile;
    const auto last = std::find_if(first + 1, demand.end(), [&](WorkloadId id) {
      return !hopeful.profiles[profile].gang || hopeful.workloads[id].profile != profile;
    });
    if (!booking.book({first, last})) sizing.unmet.insert(sizing.unmet.end(), first, last);
    first = last;
  }
}

}  // namespace evenkeel::planner
