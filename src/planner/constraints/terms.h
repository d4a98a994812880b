#pragma once

#include "planner/problem/problem_mapping.h"
#include "search/term.h"

/// Builds the search's terms for a cluster: which workloads must leave their nodes, which nodes they prefer,
/// and the rules over groups.
namespace evenkeel::planner {

/// These weights rank the requirements: a drain, then a broken rule, then room for waiting work. They lie so
/// far apart that no change meets enough lower ones to outweigh a higher one.
inline constexpr std::int64_t kDrainWeight = std::int64_t{1} << 42;
inline constexpr std::int64_t kMendWeight = std::int64_t{1} << 20;
inline constexpr std::int64_t kRoomWeight = 2;

/// Returns every term of a cluster's problem. The mapping must outlive them.
[[nodiscard]] search::Terms terms_of(const ProblemMapping& mapping);

/// Returns the first of the workload's filters that refuses `node` and that `wanted` accepts, or null.
template <typename Wanted>
[[nodiscard]] const Filter* failed_filter(const Cluster& cluster, WorkloadId workload, NodeId node,
                                          Wanted wanted) {
  for (const FilterId id : cluster.profile_of(workload).filters) {
    const Filter& filter = cluster.filters[id];
    if (!filter.allowed[node] && wanted(filter)) return &filter;
  }
  return nullptr;
}

}  // namespace evenkeel::planner
