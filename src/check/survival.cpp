#include "check/survival.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <string>

#include "base/text.h"
#include "check/fit.h"
#include "check/requirements.h"
#include "model/failures.h"

namespace evenkeel::check {
namespace {

using Workloads = std::vector<WorkloadId>;

/// How many of the running totals are at most `room`.
std::int64_t count_within(const std::vector<Amount>& totals, Amount room) {
  return std::ranges::upper_bound(totals, room) - totals.begin();
}

/// Bounds on how many workloads find no other node, summed over all failures.
class Failures {
 public:
  /// The nodes in `withheld` take no work, although they may be open.
  Failures(const PlanningContext& context, const Positions& positions, NodeSet withheld)
      : context_(context),
        cluster_(context.cluster()),
        room_(context, positions),
        withheld_(std::move(withheld)),
        residents_(cluster_.nodes.size()) {
    for (const WorkloadId id : positions.ids()) {
      const auto node = positions[id];
      if (node && cluster_.profile_of(id).occupies() && cluster_.nodes[*node].power == Power::kOn)
        residents_[*node].push_back(id);
    }
  }

  struct Losses {
    std::int64_t workloads = 0;
    std::vector<std::string> failed_nodes;
  };

  /// No placement loses fewer.
  [[nodiscard]] Losses at_least() const { return total(&Failures::surely_lost); }
  /// No placement loses more, if it gives up on a workload only when no node takes it.
  [[nodiscard]] Losses at_most() const { return total(&Failures::possibly_lost); }

 private:
  /// One failure: the work that it strands, and the nodes that may take that.
  struct Case {
    const Failure& failed;
    Workloads work;
    std::vector<NodeId> others;
  };
  using Bound = std::int64_t (Failures::*)(const Case&) const;

  [[nodiscard]] Losses total(Bound bound) const {
    Losses losses;
    NodeSet at_fault(cluster_.nodes.size());
    for (const Failure& failed : failures_of(context_)) {
      Case own{failed};
      for (const NodeId id : failed)
        own.work.insert(own.work.end(), residents_[id].begin(), residents_[id].end());
      if (own.work.empty()) continue;
      std::ranges::copy_if(context_.pools()[context_.role(failed.front()).pool.value_or(0)].open,
                           std::back_inserter(own.others), [&](NodeId id) {
                             return !std::ranges::binary_search(failed, id) && !withheld_[id];
                           });
      const std::int64_t lost = (this->*bound)(own);
      losses.workloads += lost;
      for (const NodeId id : failed) at_fault[id] = at_fault[id] || lost > 0;
    }
    for (const NodeId id : at_fault.ids()) {
      if (at_fault[id]) losses.failed_nodes.push_back(cluster_.nodes[id].name);
    }
    return losses;
  }

  /// Whether the workload alone could start on the node after the failure.
  [[nodiscard]] bool takes(WorkloadId workload, NodeId node, const Failure& failed) const {
    const Boxed<Failover>& failover = cluster_.profile_of(workload).failover;
    if (!failover) return room_.takes(workload, node);
    if (!failover->unmanaged.empty() && !is_eligible(context_, workload, node)) return false;
    for (std::size_t metric = 0; metric < context_.fitted().size(); ++metric) {
      if (amount_of(cluster_, workload, context_.fitted()[metric]) > room_.left(metric, node)) return false;
    }
    if (std::ranges::any_of(failover->filters,
                            [&](FilterId id) { return !cluster_.filters[id].allowed[node]; }))
      return false;
    for (const FilterId rank : failover->ranks) {
      const NodeSet& members = cluster_.filters[rank].allowed;
      const auto is_left = [&](NodeId id) { return members[id] && !std::ranges::binary_search(failed, id); };
      if (std::ranges::any_of(members.ids(), is_left)) return members[node];
    }
    return true;
  }

  /// The running totals of the workloads' amounts in one fitted metric, taken in the given order.
  template <typename Compare>
  [[nodiscard]] std::vector<Amount> totals_of(const Workloads& work, std::size_t metric,
                                              Compare order) const {
    std::vector<Amount> totals;
    for (const WorkloadId id : work) totals.push_back(amount_of(cluster_, id, context_.fitted()[metric]));
    std::ranges::sort(totals, order);
    std::partial_sum(totals.begin(), totals.end(), totals.begin());
    return totals;
  }

  [[nodiscard]] std::int64_t surely_lost(const Case& failure) const {
    const std::vector<NodeId>& others = failure.others;
    Workloads work = failure.work;
    std::erase_if(work, [&](WorkloadId id) { return !needs_failover_room(cluster_.profile_of(id)); });
    Workloads hopeful;
    std::ranges::copy_if(work, std::back_inserter(hopeful), [&](WorkloadId id) {
      return std::ranges::any_of(others, [&](NodeId node) { return takes(id, node, failure.failed); });
    });
    std::int64_t placed = std::ssize(hopeful);
    for (std::size_t metric = 0; metric < context_.fitted().size() && placed > 0; ++metric) {
      // Neither one node nor all of them together hold more workloads than the smallest that fit.
      const std::vector<Amount> totals = totals_of(hopeful, metric, std::less{});
      std::int64_t node_by_node = 0;
      Amount all_room = 0;
      for (const NodeId node : others) {
        node_by_node += count_within(totals, room_.left(metric, node));
        all_room += std::min(room_.left(metric, node), totals.back() - all_room);
        if (node_by_node >= placed && all_room == totals.back()) break;
      }
      placed = std::min({placed, node_by_node, count_within(totals, all_room)});
    }
    // Workloads that must stay together are lost as one, so only the fact of a loss is certain for them.
    const std::int64_t lost = std::ssize(work) - placed;
    return std::ranges::any_of(work, [&](WorkloadId id) { return stays_with_others(id); })
               ? std::min<std::int64_t>(lost, 1)
               : lost;
  }

  [[nodiscard]] bool stays_with_others(WorkloadId id) const {
    return std::ranges::any_of(cluster_.profile_of(id).memberships, [&](const Membership& own) {
      return cluster_.rules[own.rule].kind == RuleKind::kTogether && cluster_.rules[own.rule].hard();
    });
  }

  /// A workload is safe if the rest of the work is too few to crowd it out of every node that takes it.
  [[nodiscard]] std::int64_t possibly_lost(const Case& failure) const {
    const Workloads& work = failure.work;
    std::vector<std::vector<Amount>> largest_first;
    for (std::size_t metric = 0; metric < context_.fitted().size(); ++metric)
      largest_first.push_back(totals_of(work, metric, std::greater{}));
    return std::ranges::count_if(work, [&](WorkloadId id) {
      if (!needs_failover_room(cluster_.profile_of(id))) return false;
      if (has_hard_rule(cluster_, id)) return true;
      std::int64_t rivals_needed = 0;
      for (const NodeId node : failure.others) {
        if (!takes(id, node, failure.failed)) continue;
        std::int64_t fewest = std::ssize(work);
        for (std::size_t metric = 0; metric < largest_first.size(); ++metric) {
          const Amount own = amount_of(cluster_, id, context_.fitted()[metric]);
          if (own > 0)
            fewest =
                std::min(fewest, 1 + count_within(largest_first[metric], room_.left(metric, node) - own));
        }
        rivals_needed += fewest;
        if (rivals_needed >= std::ssize(work)) return false;
      }
      return true;
    });
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  FreeRoom room_;
  NodeSet withheld_;
  Table<NodeId, Workloads> residents_;
};

std::vector<Violation> violations_of(const Failures::Losses& after, std::int64_t before,
                                     std::string_view setting) {
  if (after.workloads <= before) return {};
  return {{Offence::kSurvival, 0,
           fmt::format("the plan leaves too little room for the work of {} after a failure, against {}",
                       some_of(after.failed_nodes), setting)}};
}

}  // namespace

std::vector<Violation> check_survival_of_moves(const PlanningContext& context, const Plan& plan) {
  const Cluster& cluster = context.cluster();
  if (context.policy().survive == Survive::kNone || cluster.descheduling || plan.moves() == 0) return {};
  // Requirements outrank survival, and a pool that is shrunk answers to its own setting.
  const auto empties_a_spare = [&](const Action& move) {
    return move.kind == ActionKind::kMove && cluster.nodes[move.from].is_spare();
  };
  if (std::ranges::any_of(plan.actions, empties_a_spare) ||
      std::ranges::count(groups_with_requirements(context, plan), true) > 0)
    return {};

  const Positions start = positions_of(cluster);
  const Positions end = positions_after(cluster, plan);
  const NodeSet used = nodes_in_use(cluster, start);
  const NodeSet still_used = nodes_in_use(cluster, end);
  // The nodes that a packing leaves empty are meant to be given up, so they are no room.
  const bool packs = context.goal() == Goal::kPack;
  NodeSet no_room_before(used.size());
  NodeSet no_room_after(used.size());
  for (const NodeId id : used.ids()) {
    // A pool may be keeping an idle node empty in order to close it, so that node was no sure room.
    no_room_before[id] =
        !used[id] && (packs || pool_of(context.policy().pools, cluster.nodes[id]) != nullptr);
    no_room_after[id] = packs && !still_used[id];
  }
  const Failures::Losses after = Failures(context, end, no_room_after).at_least();
  if (after.workloads == 0) return {};
  return violations_of(after, Failures(context, start, no_room_before).at_most().workloads,
                       "--survive " + survive_text(context.policy()));
}

std::vector<Violation> check_survival_of_closures(const PlanningContext& before, const PlanningContext& after,
                                                  const Plan& plan) {
  const Cluster& cluster = before.cluster();
  const NodeSet none(cluster.nodes.size());
  const Failures::Losses losses = Failures(after, positions_after(cluster, plan), none).at_least();
  if (losses.workloads == 0) return {};
  return violations_of(losses, Failures(before, positions_of(cluster), none).at_most().workloads,
                       "its pool's survive: node");
}

}  // namespace evenkeel::check
