#pragma once

#include <map>
#include <string>
#include <vector>

#include "planner/explain/fit_analysis.h"

/// Groups workloads by what keeps them where they are, so that a finding gives each cause once.
namespace evenkeel::planner {

/// Pairs each cause with the workloads that it holds back.
using Causes = std::vector<std::pair<std::string, std::vector<WorkloadId>>>;

void add_cause(Causes& causes, const std::string& cause, WorkloadId workload);
/// Writes the first few causes as sentences, each of which starts with a space.
[[nodiscard]] std::string listed(const Cluster& cluster, const Causes& causes, Mentions& mentions);

/// Says why workloads cannot leave the nodes on which a plan leaves them.
class Obstacles {
 public:
  Obstacles(FitAnalysis& analysis, const Positions& end) : analysis_(analysis), end_(end) {}

  /// Groups the workloads by cause. Those that could leave get the cause `otherwise`.
  [[nodiscard]] Causes of(const std::vector<WorkloadId>& workloads, const std::string& otherwise);

 private:
  /// Says why no other node takes the workload. The text is empty if one would.
  [[nodiscard]] std::string refusal_of(WorkloadId id);

  FitAnalysis& analysis_;
  const Positions& end_;
  /// Caches refusal_of() by kind of item and node.
  std::map<std::pair<std::uint32_t, std::optional<NodeId>>, std::string> refusals_;
};

}  // namespace evenkeel::planner
