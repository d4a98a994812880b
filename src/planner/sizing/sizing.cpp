#include "planner/sizing/sizing.h"

#include <algorithm>
#include <tuple>

namespace evenkeel::planner {
namespace {

/// A larger demand is met over several plans.
constexpr std::int64_t kMostNewNodes = 64;

Tier tier_of(const PlanningContext& context, NodeId id, const PowerPool& pool, Sizing& sizing) {
  const Node& node = context.cluster().nodes[id];
  if (!context.role(id).closed) return Tier::kOpen;
  const bool spare = node.closure && node.closure->ours && !context.role(id).drained;
  if (!spare || node.power_info.disabled) return Tier::kOutOfPlay;
  if (node.power == Power::kOn) return node.power_info.failed_to_open ? Tier::kOutOfPlay : Tier::kClosed;
  if (node.power == Power::kBooting) return Tier::kBooting;
  const bool wakes = node.power == Power::kOff && node.power_info.not_to_wake.empty() &&
                     sizing.elapsed(node.power_info.in_state, pool.min_off);
  return wakes ? Tier::kOff : Tier::kOutOfPlay;
}

void count_left_out(const PlanningContext& context, NodeId id, PoolSizing& pool) {
  // The timers of such a node cannot change this plan.
  Sizing ignored;
  const Tier tier = tier_of(context, id, *pool.pool, ignored);
  pool.left_out_wanted += tier == Tier::kOpen || tier == Tier::kBooting ? 1 : 0;
  pool.left_out_booting += tier == Tier::kBooting ? 1 : 0;
}

void add_future_members(const PlanningContext& context, PoolSizing& sizing) {
  const PowerPool& pool = *sizing.pool;
  const auto model = std::ranges::find(sizing.members, Tier::kOpen, &Member::tier);
  if (!pool.grows || model == sizing.members.end()) return;
  const Member future{.node = model->node, .exists = false, .tier = Tier::kNew};
  const auto incoming = context.cluster().incoming.find(pool.name);
  const std::int64_t coming = incoming == context.cluster().incoming.end() ? 0 : incoming->second;
  for (std::int64_t count = 0; count < coming + kMostNewNodes; ++count) {
    Member& member = sizing.members.emplace_back(future);
    if (count < coming) member.tier = Tier::kBooting;
    member.wanted = count < coming;
  }
}

Reading size_of(const PlanningContext& context, const Member& member) {
  const Node& node = context.cluster().nodes[member.node];
  return {node.capacity[kCpu], node.capacity[kMemory]};
}

std::int64_t free_slots(const PlanningContext& context, const PoolSizing& sizing) {
  std::int64_t slots = 0;
  for (const Member& member : sizing.members) {
    if (!member.wanted) continue;
    std::int64_t own = PowerPool::kNoLimit;
    for (std::size_t at = 0; at < member.load.size(); ++at) {
      const Amount slot = sizing.pool->slot.at(at);
      if (slot > 0)
        own = std::min(own, std::max<Amount>(0, size_of(context, member).at(at) - member.load.at(at)) / slot);
    }
    slots += own;
  }
  return slots;
}

NodeSet critical_nodes(const Cluster& cluster, const PowerPool& pool) {
  NodeSet critical(cluster.nodes.size());
  for (const WorkloadSelector& selector : pool.critical) {
    for (const WorkloadId id : chosen(cluster, selector)) {
      if (const auto node = cluster.workloads[id].node) critical[*node] = true;
    }
  }
  return critical;
}

}  // namespace

std::int64_t PoolSizing::wanted() const { return std::ranges::count(members, true, &Member::wanted); }

std::int64_t PoolSizing::room() const { return std::min(most, pool->max - left_out_wanted) - wanted(); }

void PoolSizing::add(std::size_t member, std::string_view cause) {
  members[member].wanted = true;
  members[member].cause = cause;
  added.push_back(member);
}

bool Sizing::elapsed(std::int64_t passed, std::int64_t needed) {
  if (passed < needed) next_change = std::min(next_change.value_or(needed - passed), needed - passed);
  return passed >= needed;
}

Sizing take_stock(const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  const std::vector<PowerPool>& pools = context.policy().pools;
  const Positions positions = positions_of(cluster);
  const std::array load{loads(cluster, positions, {kCpu, context.figure()}),
                        loads(cluster, positions, {kMemory, context.figure()})};
  Table<NodeId, std::int64_t> residents(cluster.nodes.size());
  for (const Workload& workload : cluster.workloads) {
    if (workload.node && cluster.profiles[workload.profile].occupies()) ++residents[*workload.node];
  }

  const bool is_priced = has_prices(cluster);
  Sizing sizing;
  for (const PowerPool& pool : pools) {
    const NodeSet critical = critical_nodes(cluster, pool);
    PoolSizing own{&pool};
    for (const NodeId id : cluster.nodes.ids()) {
      if (pool_of(pools, cluster.nodes[id]) != &pool) continue;
      if (!context.role(id).pool) {
        count_left_out(context, id, own);
        continue;
      }
      const Tier tier = tier_of(context, id, pool, sizing);
      own.members.push_back({.node = id,
                             .tier = tier,
                             .wanted = tier == Tier::kOpen || tier == Tier::kBooting,
                             .residents = residents[id],
                             .critical = critical[id],
                             .load = {load[0][id], load[1][id]}});
    }
    const auto in_play = std::ranges::count_if(own.members, [&](const Member& member) {
      return member.tier != Tier::kOutOfPlay || cluster.nodes[member.node].is_spare();
    });
    own.most =
        pool.keep_closed > 0 ? std::clamp<std::int64_t>(in_play - pool.keep_closed, 0, pool.max) : pool.max;
    // Among those that are not open, the one that costs the least for its size comes in first, and then the
    // one that uses the least power.
    std::ranges::stable_sort(own.members, {}, [&](const Member& member) {
      const Node& node = cluster.nodes[member.node];
      const Money price = member.wanted ? 0
                                        : node.price.value_or(kOneUnit * kOneUnit) /
                                              std::max<Amount>(1, node.capacity[kCpu] / 1000);
      return std::tuple{member.tier, member.residents == 0, is_priced ? price : 0,
                        share_of(node.power_info.idle_watts, node.capacity[kCpu])};
    });
    add_future_members(context, own);
    sizing.pools.push_back(std::move(own));
  }
  return sizing;
}

Share utilisation_of(const PlanningContext& context, const PoolSizing& pool) {
  Share highest = 0;
  for (const LoadMetric metric : context.balanced()) {
    if (metric.resource > kMemory) continue;
    Amount load = 0;
    Amount size = 0;
    for (const Member& member : pool.members) {
      // A node's own use and its per-node work go with it.
      if (member.wanted || member.residents > 0) load += member.load.at(index(metric.resource));
      if (member.wanted) size += size_of(context, member).at(index(metric.resource));
    }
    highest = std::max(highest, size == 0 && load > 0 ? 2 * kFull : share_of(load, size));
  }
  return highest;
}

std::string_view shortfall_of(const PlanningContext& context, const PoolSizing& pool, bool after_shrinking) {
  const PowerPool& rules = *pool.pool;
  const auto is_spare = [](const Member& member) {
    return member.wanted && member.residents + member.bookings == 0;
  };
  if (rules.min > 0 && pool.wanted() < rules.min) return "its pool needs it for its minimum size";
  if (rules.spare_nodes > 0 && std::ranges::count_if(pool.members, is_spare) < rules.spare_nodes)
    return "its pool needs it for its spare nodes";
  if (rules.spare_slots > 0 && free_slots(context, pool) < rules.spare_slots)
    return "its pool needs it for its spare slots";
  if (rules.band &&
      utilisation_of(context, pool) > (after_shrinking ? rules.band->target : rules.band->high)) {
    return "its pool needs it to keep to its target load";
  }
  return {};
}

void keep_floors(const PlanningContext& context, Sizing& sizing) {
  for (PoolSizing& pool : sizing.pools) {
    const PowerPool& rules = *pool.pool;
    // Once above its band, a pool grows all the way to its target.
    const bool to_target = rules.band && utilisation_of(context, pool) > rules.band->high;
    for (std::size_t at = 0; at < pool.members.size(); ++at) {
      const Member& member = pool.members[at];
      if (member.wanted || member.tier == Tier::kOutOfPlay) continue;
      std::string_view cause = shortfall_of(context, pool, to_target);
      if (member.tier == Tier::kClosed && member.critical) cause = "it runs critical work";
      if (member.tier == Tier::kClosed && !rules.band && !rules.power_off) cause = "nothing keeps it closed";
      if (!cause.empty() && pool.room() > 0) pool.add(at, cause);
    }
  }
}

}  // namespace evenkeel::planner
