#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/json/json_writer_fwd.h"
#include "model/insight.h"
#include "model/plan.h"
#include "model/planning_context.h"

/// The members that the JSON of several commands has in common.
namespace evenkeel::formats {

/// The first members of a document about a cluster: what it is, what it assumes and what it lacks.
[[nodiscard]] io::OrderedJson opening(std::string_view format, const PlanningContext& context);
[[nodiscard]] io::OrderedJson workload_names(const Cluster& cluster,
                                             const std::vector<WorkloadId>& workloads);
[[nodiscard]] io::OrderedJson refusals_json(const Cluster& cluster, const FitResult& options);
[[nodiscard]] io::OrderedJson actions_json(const Cluster& cluster, const std::vector<Action>& actions);
/// Whole units of money, or null.
[[nodiscard]] io::OrderedJson money_json(std::optional<Money> money);

}  // namespace evenkeel::formats
