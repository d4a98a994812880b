#pragma once

#include <map>
#include <optional>

#include "model/plan.h"
#include "model/planning_context.h"

/// Judges arrivals under the hard rules by counting members in each domain. It serves questions in which work
/// only ever arrives, often far more of it than a search could hold as items.
namespace evenkeel::planner {

class RuleCounts {
 public:
  /// It starts with nobody placed. The context must outlive it.
  explicit RuleCounts(const PlanningContext& context) : context_(&context) {}

  /// From now on, arrivals are counted and judged under this rule.
  void watch(RuleId rule);
  /// Counts the arrival of a workload, whether or not the rules allow it.
  void add(const Profile& profile, NodeId node);
  /// Returns a watched rule that keeps such a workload off the node, if any does.
  [[nodiscard]] std::optional<RuleId> refusal(const Profile& profile, NodeId node) const;

 private:
  struct Members {
    std::int64_t counted = 0;
    std::int64_t bound = 0;
  };
  struct Tally {
    /// A domain without members has no entry.
    std::map<std::int32_t, Members> by_domain;
    /// How many domains have each number of counted members.
    std::map<std::int64_t, std::int64_t> histogram;
    std::int64_t domains = 0;
    std::int64_t counted = 0;
  };

  [[nodiscard]] bool allows(const Membership& member, const Tally& tally, NodeId node) const;

  const PlanningContext* context_;
  std::map<RuleId, Tally> tallies_;
  /// The number of domains, by topology and by whether closed nodes are skipped.
  std::map<std::pair<TopologyId, bool>, std::int64_t> domain_counts_;
};

/// Takes the node from each fate that no order of arrivals reaches under the rules that hold on arrival.
/// `positions` says where the running work is.
void keep_possible_arrivals(const PlanningContext& context, Positions positions, std::vector<Fate>& fates);

}  // namespace evenkeel::planner
