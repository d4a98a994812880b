#pragma once

#include <string>

#include "service/proposal.h"

/// Tells an operator what one more `--allow` would gain, where protections keep a plan from its goal.
namespace evenkeel::service {

/// Proposes as propose() does, and adds advice_on_protections() to the cluster's notes. There is none under a
/// time limit, which more plans would pass, nor where a plan could rest on details that were not fetched.
[[nodiscard]] Proposal propose_with_advice(Source&& source, const Configuration& configuration,
                                           const Planner& planner);

/// Plans again with each of the protections lifted that hold the most work. Returns a sentence on the one
/// that gains most, or an empty text if the plan meets its goal, no single one helps, or the cluster is too
/// large to plan for again.
[[nodiscard]] std::string advice_on_protections(const Proposal& proposal, const Planner& planner);

}  // namespace evenkeel::service
