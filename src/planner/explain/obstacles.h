#pragma once

#include <map>
#include <string>
#include <vector>

#include "planner/explain/fit_analysis.h"

namespace evenkeel::planner {

/// Each cause once, with the workloads that it holds back.
using Causes = std::vector<std::pair<std::string, std::vector<WorkloadId>>>;

void add_cause(Causes& causes, const std::string& cause, WorkloadId workload);
/// The first few, as sentences that each start with a space.
[[nodiscard]] std::string listed(const Cluster& cluster, const Causes& causes);

/// Says why workloads do not leave the nodes on which a plan ends with them.
class Obstacles {
 public:
  Obstacles(FitAnalysis& analysis, const Positions& end) : analysis_(analysis), end_(end) {}

  /// `otherwise` is the cause for those that could leave.
  [[nodiscard]] Causes of(const std::vector<WorkloadId>& workloads, const std::string& otherwise);

 private:
  /// Empty if some node would take it.
  [[nodiscard]] std::string refusal_of(WorkloadId id);

  FitAnalysis& analysis_;
  const Positions& end_;
  /// By kind and node.
  std::map<std::pair<std::uint32_t, std::optional<NodeId>>, std::string> refusals_;
};

}  // namespace evenkeel::planner
