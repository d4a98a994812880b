#include <map>

#include "planner/problem/problem_mapping.h"

namespace evenkeel::planner {

/// Gives the same kind to nodes that no capacity, filter, rule or fixed workload tells apart, so that the
/// search tries only one of them while they are empty.
void ProblemMapping::classify_bins() {
  using Traits = std::vector<std::int64_t>;
  std::vector<Traits> traits(problem_.bins);
  for (Bin bin = 0; bin < problem_.bins; ++bin) {
    const NodeRole& role = context_.role(nodes_[bin]);
    Traits& own = traits[bin];
    own = {static_cast<std::int64_t>(role.pool.value_or(pools_.size())), role.refusal.empty() ? 0 : 1,
           role.balanced ? 0 : 1};
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      own.insert(own.end(), {capacity(axis, bin), problem_.base[axis][bin]});
  }
  constexpr std::int64_t kAlone = -2;
  constexpr std::int64_t kEndOfFilters = -1;
  for (const Topology& topology : cluster().topologies) {
    std::map<std::int32_t, std::size_t> sizes;
    for (const std::int32_t domain : topology.domain) ++sizes[domain];
    for (Bin bin = 0; bin < problem_.bins; ++bin) {
      // Nodes that are each alone in a domain look alike to every rule.
      const std::int32_t domain = topology.domain[nodes_[bin]];
      traits[bin].push_back(domain != kNoDomain && sizes[domain] == 1 ? kAlone : domain);
    }
  }
  for (Bin bin = 0; bin < problem_.bins; ++bin) {
    for (const FilterId id : cluster().filters.ids()) {
      if (cluster().filters[id].allowed[nodes_[bin]]) traits[bin].push_back(static_cast<std::int64_t>(id));
    }
    traits[bin].push_back(kEndOfFilters);
  }
  for (const search::ItemSpec& spec : problem_.items) {
    if (!spec.movable && spec.origin != search::kNoBin) traits[spec.origin].push_back(spec.kind);
  }
  std::map<Traits, std::uint32_t> kinds;
  for (Traits& own : traits)
    problem_.bin_kinds.push_back(kinds.try_emplace(std::move(own), kinds.size()).first->second);
}

}  // namespace evenkeel::planner
