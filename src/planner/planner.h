#pragma once

#include <cstddef>
#include <string_view>

#include "model/insight.h"
#include "model/plan.h"
#include "model/planning_context.h"

namespace evenkeel::search {
struct Signals;
}

/// The planner's entry points. Each is a pure function of a cluster and a policy: it reads no clock, file or
/// socket, and changes nothing.
namespace evenkeel::planner {

/// How a search runs. Only stopping it can change the plan.
struct Runtime {
  std::size_t threads = 1;
  /// The signals let the caller watch the search and stop it. They may be null.
  search::Signals* signals = nullptr;
};

/// Returns the best plan found for the policy. It must pass the checker before anyone sees it.
[[nodiscard]] Plan make_plan(const PlanningContext& context, const Runtime& runtime = {});

/// The broken rules, the waiting work and the groups of the cluster as it stands.
[[nodiscard]] Status status_of(const PlanningContext& context);

enum class Provision : std::uint8_t { kReady, kOnItsWay, kNone };
/// Whether the pools have room for every waiting workload whose name starts with `prefix`: on open nodes, on
/// nodes that can be brought in, or not at all.
[[nodiscard]] Provision provision_for(const PlanningContext& context, std::string_view prefix);

/// Where a waiting workload could start, the best node for the goal first.
[[nodiscard]] FitResult rank_nodes(const PlanningContext& context, WorkloadId new_workload);

/// The workload of this name, or those on the node of this name. Throws PolicyError if there is neither.
[[nodiscard]] std::vector<WorkloadId> workloads_meant_by(const Cluster& cluster, std::string_view name);

/// Why `plan` moves or leaves the workload or node called `name`. Throws PolicyError if there is none.
[[nodiscard]] Explanation explain(const PlanningContext& context, const Plan& plan, std::string_view name);

}  // namespace evenkeel::planner
