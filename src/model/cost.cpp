#include "model/cost.h"

#include <algorithm>

#include "model/load_metric.h"

namespace evenkeel {

Money hourly_cost(const Cluster& cluster, const Positions& positions, const PriceList& prices) {
  const NodeSet used = nodes_in_use(cluster, positions);
  Money sum{};
  for (const NodeId id : cluster.nodes.ids()) {
    const Node& node = cluster.nodes[id];
    const bool needed = used[id] || node.permanent || !node.vital.empty();
    if (!needed || node.power == Power::kOff) continue;
    const auto price =
        std::ranges::find_if(prices, [&](const Price& own) { return selects(own.nodes, node.labels); });
    if (price != prices.end()) sum = sum + price->hourly;
  }
  return sum;
}

}  // namespace evenkeel
