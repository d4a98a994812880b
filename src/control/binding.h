#pragma once

#include <string>
#include <vector>

#include "apply/scheduler.h"
#include "model/policy.h"

namespace evenkeel::control {

struct Binding {
  std::string workload;
  /// Empty if it has none. Then `refusal` says why.
  std::string node;
  std::string refusal;
};

/// A node for each entry of the queue, in an order in which every arrival is legal. Nothing else moves.
[[nodiscard]] std::vector<Binding> find_bindings(apply::Queue queue, const Policy& policy);

}  // namespace evenkeel::control
