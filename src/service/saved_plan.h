#pragma once

#include <string>

#include "formats/plan_file.h"
#include "service/proposal.h"

/// Brings a saved or hand-written plan to the cluster as it is now.
namespace evenkeel::service {

/// Reads a plan, and gives the configuration the policy under which it was made. The configuration's own
/// pools, house rules and permissions hold besides. Throws PolicyError if a flag sets another goal.
[[nodiscard]] formats::SavedPlan load_plan(const std::string& path, Configuration& configuration);

/// Returns the plan on the source's cluster. Its `problems` hold every reason why it cannot run there.
[[nodiscard]] Resolved judge(const formats::SavedPlan& saved, Source& source, const Policy& policy);

/// Throws PolicyError, naming `path`, if judge() finds a problem.
[[nodiscard]] Proposal propose_saved(const formats::SavedPlan& saved, const std::string& path,
                                     Source&& source, const Policy& policy);

}  // namespace evenkeel::service
