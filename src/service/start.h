#pragma once

#include <string>

#include "model/insight.h"
#include "service/execution.h"

/// Starts a stopped workload where there is room: it is moved like any other, and then started. The
/// connection's request must name it, so that observations show it at its running size.
namespace evenkeel::service {

struct StartChoice {
  /// It has the move, or no action if the workload is best where it is.
  Proposal proposal;
  /// Only the nodes that the workload can also get to are possible, and the best is first.
  FitResult nodes;
};

[[nodiscard]] StartChoice choose_start(Connection& connection, const Policy& policy,
                                       const std::string& workload);

/// Carries out a choice that has a node. Throws PolicyError if a guard forbids it.
[[nodiscard]] RunReport start(Execution& execution, const StartChoice& choice, const Policy& policy,
                              const std::string& workload, Approver approver);

}  // namespace evenkeel::service
