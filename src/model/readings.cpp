#include "model/readings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/load_metric.h"

namespace evenkeel {

void attach(const Readings& readings, Cluster& cluster) {
  std::int64_t unmeasured = 0;
  for (Workload& workload : cluster.workloads) {
    const auto reading = readings.workloads.find(workload.name);
    if (reading != readings.workloads.end()) workload.measured = reading->second;
    if (workload.node && !workload.measured) ++unmeasured;
  }
  if (unmeasured > 0) {
    cluster.gaps.push_back(
        fmt::format("metrics for {} (counted at requests)", count_of(unmeasured, cluster.noun)));
  }
  const Positions positions = positions_of(cluster);
  const auto cpu = loads(cluster, positions, {kCpu, Figure::kMeasured});
  const auto memory = loads(cluster, positions, {kMemory, Figure::kMeasured});
  for (const NodeId id : cluster.nodes.ids()) {
    const auto reading = readings.nodes.find(cluster.nodes[id].name);
    if (reading == readings.nodes.end()) continue;
    const auto [all_cpu, all_memory] = reading->second;
    cluster.nodes[id].own_use =
        Reading{std::max<Amount>(0, all_cpu - cpu[id]), std::max<Amount>(0, all_memory - memory[id])};
  }
}

}  // namespace evenkeel
