#pragma once

#include "model/cluster.h"
#include "model/plan.h"

namespace evenkeel::simulated {

/// A small shop whose cluster has just grown: full old nodes, idle new ones, and one broken rule.
[[nodiscard]] Cluster demo_cluster();

/// Carries out a legal plan at once.
void apply(const Plan& plan, Cluster& cluster);

}  // namespace evenkeel::simulated
