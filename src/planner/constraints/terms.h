#pragma once

#include "planner/problem/problem_mapping.h"
#include "search/term.h"

namespace evenkeel::planner {

/// The ranks of duties. No sum of lower ones that a change can meet outweighs a higher one.
inline constexpr std::int64_t kDrainWeight = std::int64_t{1} << 42;
inline constexpr std::int64_t kMendWeight = std::int64_t{1} << 20;
inline constexpr std::int64_t kRoomWeight = 2;

/// Every term of a cluster's problem. They refer to the layout.
[[nodiscard]] search::Terms terms_of(const ProblemMapping& mapping);

/// The first filter that a workload's node fails, among those that `wanted` accepts.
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
