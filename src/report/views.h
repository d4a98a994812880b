#pragma once

#include "model/insight.h"
#include "model/plan.h"
#include "model/scope.h"
#include "report/document.h"

namespace evenkeel::report {

[[nodiscard]] Document plan_view(const Scope& scope, const Plan& plan);
[[nodiscard]] Document status_view(const Scope& scope, const Status& status);
[[nodiscard]] Document explanation_view(const Cluster& cluster, const Explanation& explanation);

/// What the figures rest on: the platform, the source of usage, and what the input lacked.
void add_provenance(const Scope& scope, Document& document);
/// Each node's load, or on a large cluster each pool's and the extremes. `states` holds the loads
/// now, or those before and after.
void add_loads(const Scope& scope, const std::vector<BalancedLoads>& states, Document& document);
/// The widest spread of any pool in one balanced gauge.
[[nodiscard]] Share widest_spread(const Scope& scope, const BalancedLoads& load, std::size_t gauge);

}  // namespace evenkeel::report
