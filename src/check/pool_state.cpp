#include "check/pool_state.h"

#include <algorithm>

namespace evenkeel::check {
namespace {

bool is_in_service(Standing standing) {
  return standing == Standing::kOpen || standing == Standing::kBooting;
}

bool is_ours_to_open(const PlanningContext& context, NodeId id) {
  const Node& node = context.cluster().nodes[id];
  return node.closure && node.closure->ours && !context.role(id).drained && !node.power_info.disabled;
}

Standing standing_of(const PlanningContext& context, const PowerPool& pool, NodeId id) {
  if (!context.role(id).closed) return Standing::kOpen;
  if (!is_ours_to_open(context, id)) return Standing::kUnavailable;
  const Power power = context.cluster().nodes[id].power;
  if (power == Power::kOn) return Standing::kSpare;
  if (power == Power::kBooting) return Standing::kBooting;
  return obstacle_to_waking(context, pool, id).empty() ? Standing::kWakeable : Standing::kUnavailable;
}

}  // namespace

std::string_view obstacle_to_waking(const PlanningContext& context, const PowerPool& pool, NodeId id) {
  const Node& node = context.cluster().nodes[id];
  if (!node.power_info.not_to_wake.empty()) return node.power_info.not_to_wake;
  if (node.power != Power::kOff) return "it is not known to be off";
  if (!is_ours_to_open(context, id)) return "evenkeel has not closed it as a spare";
  return node.power_info.in_state < pool.min_off ? "it has not been off for its pool's min-off" : "";
}

PoolState::PoolState(const PlanningContext& context, const PowerPool& pool)
    : context_(&context), pool_(&pool), most_(pool.max) {
  const Cluster& cluster = context.cluster();
  const Positions positions = positions_of(cluster);
  used_ = nodes_in_use(cluster, positions);
  const auto cpu = loads(cluster, positions, {kCpu, context.figure()});
  const auto memory = loads(cluster, positions, {kMemory, context.figure()});
  std::int64_t usable = 0;
  for (const NodeId id : cluster.nodes.ids()) {
    loads_.add({cpu[id], memory[id]});
    if (pool_of(context.policy().pools, cluster.nodes[id]) != &pool) continue;
    const Standing own = standing_of(context, pool, id);
    if (!context.role(id).pool) {
      left_out_size_ += is_in_service(own) ? 1 : 0;
      left_out_booting_ += own == Standing::kBooting ? 1 : 0;
      continue;
    }
    members_.emplace(id, own);
    usable += own != Standing::kUnavailable || cluster.nodes[id].is_spare() ? 1 : 0;
    if (own == Standing::kOpen)
      largest_ = {std::max(largest_[0], capacity_of(id)[0]), std::max(largest_[1], capacity_of(id)[1])};
  }
  if (pool.keep_closed > 0) most_ = std::clamp<std::int64_t>(usable - pool.keep_closed, 0, pool.max);
  if (const auto asked = cluster.incoming.find(pool.name); pool.grows && asked != cluster.incoming.end())
    incoming_ = asked->second;
}

std::int64_t PoolState::count(Standing standing) const {
  return std::ranges::count_if(members_, [&](const auto& member) { return member.second == standing; });
}

std::int64_t PoolState::size() const {
  return count(Standing::kOpen) + count(Standing::kBooting) + incoming_;
}

Reading PoolState::capacity_of(NodeId member) const {
  const Node& node = context_->cluster().nodes[member];
  return {node.capacity[kCpu], node.capacity[kMemory]};
}

Share PoolState::load() const {
  Share highest = 0;
  for (const LoadMetric metric : context_->balanced()) {
    if (metric.resource > kMemory) continue;
    const std::size_t at = index(metric.resource);
    Amount work = 0;
    Amount capacity = incoming_ * largest_.at(at);
    for (const auto& [id, own] : members_) {
      if (used_[id]) work += loads_[id].at(at);
      if (is_in_service(own)) capacity += capacity_of(id).at(at);
    }
    highest = std::max(highest, capacity == 0 && work > 0 ? 2 * kFull : share_of(work, capacity));
  }
  return highest;
}

std::int64_t PoolState::slots_on(Reading capacity, Reading load) const {
  std::int64_t slots = PowerPool::kNoLimit;
  for (std::size_t at = 0; at < capacity.size(); ++at) {
    if (const Amount slot = pool_->slot.at(at); slot > 0)
      slots = std::clamp<std::int64_t>((capacity.at(at) - load.at(at)) / slot, 0, slots);
  }
  return slots;
}

std::string_view PoolState::shortfall(Share highest_load) const {
  std::int64_t empty = incoming_;
  std::int64_t slots = incoming_ * slots_on(largest_, {});
  for (const auto& [id, own] : members_) {
    if (!is_in_service(own)) continue;
    empty += used_[id] ? 0 : 1;
    slots += slots_on(capacity_of(id), loads_[id]);
  }
  if (size() < pool_->min) return "min";
  if (empty < pool_->spare_nodes) return "spare-nodes";
  if (slots < pool_->spare_slots) return "spare-slots";
  return pool_->band && load() > highest_load ? "band" : "";
}

}  // namespace evenkeel::check
