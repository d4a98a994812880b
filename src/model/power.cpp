#include "model/power.h"

#include <algorithm>

namespace evenkeel {

bool PowerPool::holds(const Node& node) const {
  const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, node.name); };
  return (nodes.empty() || std::ranges::any_of(nodes, matches)) && selects(selector, node.labels);
}

const PowerPool* pool_of(const std::vector<PowerPool>& pools, const Node& node) {
  const auto found = std::ranges::find_if(pools, [&](const PowerPool& pool) { return pool.holds(node); });
  return found == pools.end() ? nullptr : &*found;
}

std::string_view obstacle_to_stopping(const PowerPool* pool, const Node& node) {
  if (pool == nullptr) return "it is in no pool";
  if (!pool->power_off) return "its pool does not have power-off: true";
  if (!node.manager.empty()) return "another controller manages it";
  if (node.permanent) return "it is marked as one that is never removed";
  if (!node.vital.empty()) return node.vital;
  if (!node.holds_data.empty() && std::ranges::count(pool->also_stop, node.name) == 0) return node.holds_data;
  return node.power_info.not_to_stop;
}

}  // namespace evenkeel
