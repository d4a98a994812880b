#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "model/scenario.h"
#include "planner/problem/aims.h"
#include "planner/sizing/sizing.h"
#include "planner/steps/round.h"

namespace evenkeel::planner {
namespace {

struct Candidate {
  Tier tier = Tier::kOpen;
  /// The id is that in the hopeful cluster.
  NodeId node{};
  /// The pool is null for an open node that is in no pool.
  PoolSizing* pool = nullptr;
  std::size_t member = 0;
  bool empty = false;
  bool taken_whole = false;
  std::int64_t rank = 0;
};

/// Batch jobs have been booked already, and other work cannot have their room.
void withhold_booked_room(const PlanningContext& context, const Member& member, Node& node) {
  for (const ResourceId resource : {kCpu, kMemory}) {
    const Amount capacity = context.cluster().nodes[member.node].capacity[resource];
    node.capacity[resource] = std::max<Amount>(0, capacity - member.booked.at(index(resource)));
  }
}

/// Opens, in `hopeful`, every node that could be opened, and lists all that are then open.
std::vector<Candidate> open_all(const PlanningContext& context, Sizing& sizing, Cluster& hopeful) {
  std::vector<Candidate> candidates;
  NodeSet pooled(hopeful.nodes.size());
  for (PoolSizing& pool : sizing.pools) {
    for (std::size_t at = 0; at < pool.members.size(); ++at) {
      const Member& member = pool.members[at];
      pooled[member.node] = true;
      if (member.tier == Tier::kOutOfPlay) continue;
      const NodeId id = member.exists ? member.node : append_copy(hopeful, member.node);
      candidates.push_back(
          {member.tier, id, &pool, at, member.residents + member.bookings == 0, false, member.rank});
      if (member.bookings > 0) withhold_booked_room(context, member, hopeful.nodes[id]);
      if (member.tier == Tier::kOpen) continue;
      Node& node = hopeful.nodes[id];
      node.closure.reset();
      node.power = Power::kOn;
      node.own_use = node.own_use.value_or(Reading{});
    }
  }
  const NodeSet used = nodes_in_use(context.cluster(), positions_of(context.cluster()));
  for (const NodeId id : pooled.ids()) {
    if (!pooled[id] && !context.role(id).closed) candidates.push_back({.node = id, .empty = !used[id]});
  }
  // Open nodes that are in use come first, so that idle ones stay idle.
  std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) {
    return std::tuple{std::min(candidate.tier, Tier::kOff), candidate.rank, candidate.tier, candidate.empty};
  });
  return candidates;
}

/// Waiting work by priority, after the work that a drain must find room for.
std::vector<WorkloadId> demand_of(const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  std::vector<WorkloadId> demand;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const auto node = cluster.workloads[id].node;
    const Profile& profile = cluster.profile_of(id);
    if (node ? context.role(*node).drained && profile.occupies() && context.holds(id, *node).empty()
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
  Booking(const PlanningContext& hopeful, std::vector<Candidate> candidates, Sizing& sizing)
      : context_(hopeful),
        cluster_(hopeful.cluster()),
        mapping_(hopeful, positions_of(cluster_)),
        placement_(starting_placement(mapping_)),
        candidates_(std::move(candidates)),
        sizing_(sizing) {
    placement_.loads().set_targets(capped(mapping_, Ceiling::kCapacity));
    for (const PoolSizing& pool : sizing.pools) room_[&pool] = pool.room();
  }

  /// Books all of these workloads, which share a profile, or none of them.
  bool book(std::span<const WorkloadId> together) {
    const search::Placement::Mark mark = placement_.mark();
    const bool whole = cluster_.profile_of(together.front()).needs_empty_node;
    auto room = room_;
    std::vector<std::pair<Candidate*, WorkloadId>> taken;
    auto candidate = candidates_.begin();
    for (const WorkloadId id : together) {
      const Item item = mapping_.item(id);
      // The workload may have come along with one that it must stay with.
      if (placement_.bin_of(item) != search::kNoBin) continue;
      const auto is_new = [&](const Candidate& own) {
        return !is_wanted(own) && (taken.empty() || taken.back().first != &own);
      };
      candidate = std::find_if(candidate, candidates_.end(), [&](const Candidate& own) {
        return !own.taken_whole && (!whole || own.empty) && (!is_new(own) || room[own.pool] > 0) &&
               placement_.takes(item, mapping_.bin(own.node));
      });
      if (candidate == candidates_.end()) {
        placement_.rollback(mark);
        return false;
      }
      if (is_new(*candidate)) --room[candidate->pool];
      placement_.move(item, mapping_.bin(candidate->node));
      taken.emplace_back(&*candidate, id);
      if (whole) ++candidate;
    }
    room_ = std::move(room);
    for (const auto& [own, id] : taken) keep(*own, id, whole);
    return true;
  }

 private:
  static bool is_wanted(const Candidate& candidate) {
    return candidate.pool == nullptr || candidate.pool->members[candidate.member].wanted;
  }

  void keep(Candidate& candidate, WorkloadId id, bool whole) {
    candidate.empty = false;
    candidate.taken_whole = whole;
    if (candidate.pool == nullptr) return;
    if (!is_wanted(candidate)) candidate.pool->add(candidate.member, kBooked);
    if (candidate.tier != Tier::kOpen) sizing_.provided_for.push_back(id);
    Member& member = candidate.pool->members[candidate.member];
    member.cause = kBooked;
    ++member.bookings;
    for (const ResourceId resource : {kCpu, kMemory})
      member.load.at(index(resource)) += amount_of(cluster_, id, {resource, context_.figure()});
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  ProblemMapping mapping_;
  search::Placement placement_;
  std::vector<Candidate> candidates_;
  Sizing& sizing_;
  /// How many more nodes each pool may take in.
  std::map<const PoolSizing*, std::int64_t> room_;
};

void book_in_order(const PlanningContext& context, Sizing& sizing) {
  std::vector<WorkloadId> demand;
  std::vector<WorkloadId> jobs;
  for (const WorkloadId id : demand_of(context))
    (context.cluster().profile_of(id).job.components.empty() ? demand : jobs).push_back(id);
  book_jobs(context, jobs, sizing);
  if (demand.empty()) return;
  Cluster hopeful = context.cluster();
  for (const WorkloadId id : demand) hopeful.workloads[id].node.reset();
  std::vector<Candidate> candidates = open_all(context, sizing, hopeful);
  Policy policy = context.policy();
  policy.relieve.clear();
  const PlanningContext hopeful_context(hopeful, std::move(policy));
  Booking booking(hopeful_context, std::move(candidates), sizing);
  for (auto first = demand.begin(); first != demand.end();) {
    const ProfileId profile = hopeful.workloads[*first].profile;
    const auto last = std::find_if(first + 1, demand.end(), [&](WorkloadId id) {
      return !hopeful.profiles[profile].gang || hopeful.workloads[id].profile != profile;
    });
    if (!booking.book({first, last})) sizing.unmet.insert(sizing.unmet.end(), first, last);
    first = last;
  }
}

bool must_start(const Member& member) { return member.tier == Tier::kOff || member.tier == Tier::kNew; }

/// Ranks the members by price, for each unit of a resource if one is given. Returns whether that orders them
/// at all.
bool rank_by_price(const Cluster& cluster, std::optional<ResourceId> per, Sizing& sizing) {
  std::set<std::int64_t> ranks;
  for (PoolSizing& pool : sizing.pools) {
    for (Member& member : pool.members) {
      if (!must_start(member)) continue;
      const Node& node = cluster.nodes[member.node];
      const Amount size =
          per ? std::max<Amount>(1, node.capacity[*per] / (*per == kMemory ? 1024 * 1024 : 1)) : kFull;
      member.rank = node.price ? *node.price * kFull / size : kLargestAmount;
      ranks.insert(member.rank);
    }
  }
  return ranks.size() > 1;
}

/// A node without a price is never taken for a cheap one.
std::tuple<std::size_t, std::int64_t, Money> outlay_of(const Cluster& cluster, const Sizing& sizing) {
  std::int64_t unpriced = 0;
  Money price = 0;
  for (const PoolSizing& pool : sizing.pools) {
    for (const Member& member : pool.members) {
      if (!member.wanted || !must_start(member)) continue;
      unpriced += cluster.nodes[member.node].price ? 0 : 1;
      price += cluster.nodes[member.node].price.value_or(0);
    }
  }
  return {sizing.unmet.size(), unpriced, price};
}

}  // namespace

void book_demand(const PlanningContext& context, Sizing& sizing) {
  const Cluster& cluster = context.cluster();
  std::vector<Sizing> rivals;
  for (const std::optional<ResourceId> per :
       {std::optional<ResourceId>(), std::optional(kCpu), std::optional(kMemory)}) {
    if (has_prices(cluster) && !rank_by_price(cluster, per, rivals.emplace_back(sizing))) rivals.pop_back();
  }
  book_in_order(context, sizing);
  for (Sizing& rival : rivals) {
    book_in_order(context, rival);
    if (outlay_of(cluster, rival) < outlay_of(cluster, sizing)) sizing = std::move(rival);
  }
}

}  // namespace evenkeel::planner
