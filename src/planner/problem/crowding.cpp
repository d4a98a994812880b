#include <algorithm>

#include "planner/descheduling/tasks.h"

namespace evenkeel::planner {

Crowding::Crowding(const PlanningContext& context, const DeschedulingTask& task, const Positions& positions,
                   const std::vector<std::int32_t>& domains)
    : context_(context), task_(task), positions_(positions) {
  for (const WorkloadId id : task.counted) {
    if (const auto node = positions[id]) ++counts_[context.domain(task.rule, *node)];
  }
  counts_.erase(kNoDomain);
  if (domains.empty() || counts_.size() < domains.size()) return;
  lowest_ = kAnyNumber;
  for (const std::int32_t domain : domains)
    lowest_ = std::min(lowest_, counts_.contains(domain) ? counts_.at(domain) : 0);
}

std::int32_t Crowding::own_domain(WorkloadId id) const {
  const auto node = positions_[id];
  return node && std::ranges::binary_search(task_.counted, id) ? context_.domain(task_.rule, *node)
                                                               : kNoDomain;
}

std::int64_t Crowding::others(WorkloadId id, NodeId node) const {
  const auto count = counts_.find(context_.domain(task_.rule, node));
  if (count == counts_.end()) return 0;
  return count->second - (count->first == own_domain(id) ? 1 : 0);
}

bool Crowding::crowds(WorkloadId id, NodeId node) const {
  if (task_.rule.kind == RuleKind::kApart) return others(id, node) >= task_.most;
  const auto own = counts_.find(own_domain(id));
  const std::int64_t lowest = own == counts_.end() ? lowest_ : std::min(lowest_, own->second - 1);
  return others(id, node) + 1 - lowest > task_.rule.max_skew;
}

}  // namespace evenkeel::planner
