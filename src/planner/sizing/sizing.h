#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/plan.h"
#include "model/planning_context.h"
#include "planner/planner.h"

/// Sizing decides which nodes of each power pool should be open, from waiting work, floors and timers. It
/// plans no move.
namespace evenkeel::planner {

/// The states of a pool's members, in the order in which waiting work is offered to them.
enum class Tier : std::uint8_t { kOpen, kClosed, kBooting, kOff, kNew, kOutOfPlay };

/// The cause of a member on which room is kept.
inline constexpr std::string_view kBooked = "waiting work needs it";

struct Member {
  /// For a member that does not exist yet, this is the node that it will resemble.
  NodeId node{};
  bool exists = true;
  Tier tier = Tier::kOutOfPlay;
  /// The member is open, or on its way there, once the plan is done.
  bool wanted = false;
  /// Why the member is wanted, or why it may not go.
  std::string_view cause;
  /// The workloads that keep it in use, and those for which room is kept on it.
  std::int64_t residents = 0;
  std::int64_t bookings = 0;
  bool critical = false;
  /// The load in CPU and memory, by the policy's figure, with the bookings.
  Reading load{};
  /// The part of that which is booked for batch jobs.
  Reading booked{};
  /// Among members that would have to be started, those of a lower rank get waiting work first.
  std::int64_t rank = 0;
};

struct PoolSizing {
  const PowerPool* pool = nullptr;
  std::vector<Member> members;
  /// Positions in `members` of those that this plan brings in, the most urgent first.
  std::vector<std::size_t> added;
  /// The most members that `max` and `keep-closed` let be wanted.
  std::int64_t most = 0;
  /// The nodes that the selector leaves out are no members, but count against `max` and `max-booting`.
  std::int64_t left_out_wanted = 0;
  std::int64_t left_out_booting = 0;

  [[nodiscard]] std::int64_t wanted() const;
  /// How many more members may be wanted. The result is negative for a pool that is too large.
  [[nodiscard]] std::int64_t room() const;
  /// Makes the member at this position wanted.
  void add(std::size_t member, std::string_view cause);
};

struct ScaleDownCandidate {
  NodeId node{};
  std::string_view reason;
  bool needs_moves = false;
  /// The node is closed whatever that does to the room for a failure.
  bool forced = false;
  /// A node that is not due is only kept empty, until it has been idle for long enough.
  bool due = true;
  bool must_survive = false;
};

struct Sizing {
  std::vector<PoolSizing> pools;
  /// Waiting work for which room is kept on a node that is not open yet.
  std::vector<WorkloadId> provided_for;
  /// Waiting work that no node would take, even if all were woken.
  std::vector<WorkloadId> unmet;
  /// What becomes of each waiting batch job.
  std::vector<Fate> job_fates;
  /// The nodes that may be closed, the most certain first. A plan may take only some.
  std::vector<ScaleDownCandidate> candidates;
  /// Seconds until a timer changes this.
  std::optional<std::int64_t> next_change;

  /// Whether `passed` has reached `needed`. If not, notes when it will.
  bool elapsed(std::int64_t passed, std::int64_t needed);
};

/// Sorts each pool's members into tiers. The three functions below follow it, in their order.
[[nodiscard]] Sizing take_stock(const PlanningContext& context);
/// Keeps room for waiting and drained work, and brings in the members that it needs. Where their prices
/// differ, it books in a few orders and keeps the cheapest that serves the most.
void book_demand(const PlanningContext& context, Sizing& sizing);
/// Brings in members until each pool has its minimum, its spares and its band, or is full.
void keep_floors(const PlanningContext& context, Sizing& sizing);
/// Chooses the members that each pool can do without.
void choose_candidates(const PlanningContext& context, const Runtime& runtime, Sizing& sizing);

/// The part of book_demand() for the workloads that have a JobRequest, which come by priority.
void book_jobs(const PlanningContext& context, const std::vector<WorkloadId>& jobs, Sizing& sizing);

/// Which of its minimum, spares and band the wanted nodes fall short of, or nothing.
[[nodiscard]] std::string_view shortfall_of(const PlanningContext& context, const PoolSizing& pool,
                                            bool after_shrinking);
/// The highest of the pool's loads, as a share of its wanted nodes.
[[nodiscard]] Share utilisation_of(const PlanningContext& context, const PoolSizing& pool);

}  // namespace evenkeel::planner
