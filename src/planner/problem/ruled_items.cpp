#include "planner/problem/ruled_items.h"

#include <algorithm>

namespace evenkeel::planner {

std::vector<bool> ruled_items(const ProblemMapping& mapping, const search::Terms& terms) {
  const Cluster& cluster = mapping.cluster();
  const search::Problem& problem = mapping.problem();
  const auto is_hard = [&](const Membership& membership) { return cluster.rules[membership.rule].hard(); };
  const auto is_ruled = [&](WorkloadId id) {
    return std::ranges::any_of(cluster.profile_of(id).memberships, is_hard);
  };
  std::vector<bool> ruled;
  for (Item item = 0; item < problem.items.size(); ++item) {
    const search::ItemSpec& spec = problem.items[item];
    const auto sends_away = [&](const auto& term) { return term->unmet_of(item, spec.origin) > 0; };
    const bool misplaced = spec.origin != search::kNoBin && (!problem.masks[spec.allowed][spec.origin] ||
                                                             std::ranges::any_of(terms, sends_away));
    ruled.push_back(misplaced || std::ranges::any_of(mapping.members(item), is_ruled));
  }
  return ruled;
}

}  // namespace evenkeel::planner
