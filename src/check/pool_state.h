#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "model/planning_context.h"

/// One power pool as the checker sees it: which of its nodes are in service, and whether that is enough.
namespace evenkeel::check {

enum class Standing : std::uint8_t {
  kOpen,
  kBooting,
  /// Up, and closed as a spare.
  kSpare,
  /// Off, and evenkeel may wake it now.
  kWakeable,
  /// Anything else, such as a node that is drained, cordoned, disabled or down.
  kUnavailable,
};

/// Why the pool may not wake the node now, or nothing if it may.
[[nodiscard]] std::string_view obstacle_to_waking(const PlanningContext& context, const PowerPool& pool,
                                                  NodeId id);

/// The members of a pool that the policy's selector includes. The context must outlive it.
class PoolState {
 public:
  PoolState(const PlanningContext& context, const PowerPool& pool);

  [[nodiscard]] const PowerPool& pool() const { return *pool_; }
  [[nodiscard]] Standing standing(NodeId member) const { return members_.at(member); }
  [[nodiscard]] bool is_in_use(NodeId member) const { return used_[member]; }
  void set(NodeId member, Standing standing) { members_.at(member) = standing; }
  /// Adds new nodes that have been asked for.
  void grow(std::int64_t count) { incoming_ += count; }

  /// The nodes that are open or on their way there, which is what `min` and `max` count.
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] std::int64_t count(Standing standing) const;
  [[nodiscard]] std::int64_t incoming() const { return incoming_; }
  /// The largest size that `max` and `keep-closed` allow.
  [[nodiscard]] std::int64_t most() const { return most_; }
  /// The nodes that the selector leaves out still count against `max` and `max-booting`.
  [[nodiscard]] std::int64_t left_out_size() const { return left_out_size_; }
  [[nodiscard]] std::int64_t left_out_booting() const { return left_out_booting_; }

  /// The pool's load, counting only the nodes with work. Incoming nodes count as the largest open one, so
  /// the planner's figure is never lower.
  [[nodiscard]] Share load() const;
  /// The key of a floor that the pool falls short of, or nothing. `highest_load` applies if it has a band.
  [[nodiscard]] std::string_view shortfall(Share highest_load) const;

 private:
  [[nodiscard]] std::int64_t slots_on(Reading capacity, Reading load) const;
  [[nodiscard]] Reading capacity_of(NodeId member) const;

  const PlanningContext* context_;
  const PowerPool* pool_;
  std::map<NodeId, Standing> members_;
  NodeSet used_;
  Table<NodeId, Reading> loads_;
  Reading largest_{};
  std::int64_t incoming_ = 0;
  std::int64_t most_ = 0;
  std::int64_t left_out_size_ = 0;
  std::int64_t left_out_booting_ = 0;
};

}  // namespace evenkeel::check
