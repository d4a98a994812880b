#pragma once

#include <string>
#include <vector>

#include "service/proposal.h"

/// The command `drain`, which empties nodes and does nothing else.
namespace evenkeel::service {

struct DrainOrders {
  std::vector<std::string> nodes;
  /// What can move does so, although other work has to stay.
  bool partial = false;
  bool deletes_scratch = false;
};

/// Keeps the rules and limits of `configured`, and sets its goals aside.
[[nodiscard]] Policy policy_for(const DrainOrders& orders, Policy configured);

/// Throws PolicyError if work would stay on one of the nodes, unless the orders accept that.
void require_complete(const DrainOrders& orders, const Proposal& proposal);

}  // namespace evenkeel::service
