#pragma once

#include <string>

#include "service/proposal.h"

/// Looks at a cluster and drafts a configuration for it, for `init`.
namespace evenkeel::service {

/// Returns the text of a commented file, which names the cluster as `line` did. It changes nothing. Whatever
/// would lift a protection or switch a node is only offered, in lines that are commented out.
[[nodiscard]] std::string first_configuration(const Configuration& configuration, const config::Line& line,
                                              const platform::Host& host, const Planner& planner);

}  // namespace evenkeel::service
