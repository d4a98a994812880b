#pragma once

#include <string>
#include <vector>

#include "model/policy.h"
#include "platform/scheduler.h"

namespace evenkeel::service {

struct Binding {
  std::string workload;
  /// Empty if it has none. Then `refusal` says why.
  std::string node;
  std::string refusal;
};

/// A node for each entry of the queue, in an order in which every arrival is legal. Nothing else moves.
[[nodiscard]] std::vector<Binding> find_bindings(platform::Queue queue, const Policy& policy);

}  // namespace evenkeel::service
