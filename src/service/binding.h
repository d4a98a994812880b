#pragma once

#include <string>
#include <vector>

#include "model/policy.h"
#include "platform/scheduler.h"

/// Chooses nodes for new workloads when evenkeel acts as their scheduler, with the same search and the same
/// check as for a plan.
namespace evenkeel::service {

struct Binding {
  std::string workload;
  /// The node is empty if none takes the workload. Then `refusal` says why.
  std::string node;
  std::string refusal;
};

/// A node for each entry of the queue, in an order in which every arrival is legal. Nothing else moves.
[[nodiscard]] std::vector<Binding> find_bindings(platform::Queue queue, const Policy& policy);

}  // namespace evenkeel::service
