#pragma once

#include <cstddef>
#include <string_view>

#include "model/insight.h"
#include "model/plan.h"
#include "model/planning_context.h"

namespace evenkeel::search {
struct Signals;
}

namespace evenkeel::planner {

/// How a search runs. Only stopping it can change the plan.
struct Runtime {
  std::size_t threads = 1;
  /// Lets the caller watch the search and stop it. May be null.
  search::Signals* signals = nullptr;
};

[[nodiscard]] Plan make_plan(const PlanningContext& context, const Runtime& runtime = {});

[[nodiscard]] Status status_of(const PlanningContext& context);

enum class Provision : std::uint8_t { kReady, kOnItsWay, kNone };
/// How the worst off stands, among the waiting workloads whose names start so.
[[nodiscard]] Provision provision_for(const PlanningContext& context, std::string_view prefix);

/// Where a waiting workload could start, the best node for the goal first.
[[nodiscard]] FitResult rank_nodes(const PlanningContext& context, WorkloadId new_workload);

/// The workload of this name, or those on the node of this name. Throws PolicyError if there is neither.
[[nodiscard]] std::vector<WorkloadId> workloads_meant_by(const Cluster& cluster, std::string_view name);

/// Why `plan` moves or leaves the workload or node called `name`. Throws PolicyError if there is none.
[[nodiscard]] Explanation explain(const PlanningContext& context, const Plan& plan, std::string_view name);

}  // namespace evenkeel::planner
