#pragma once

#include <memory>
#include <set>
#include <string>

#include "platform/operation.h"
#include "platforms/nomad/closures.h"
#include "platforms/nomad/inventory.h"

/// Moves an allocation. Nomad cannot be told where a replacement goes, so every other node that could take it
/// is ineligible from just before the stop until the scheduler has decided, which takes a moment.
namespace evenkeel::nomad {

struct MoveOrder {
  std::string allocation_id;
  /// An empty id only follows a stop that an earlier run has made.
  std::string target_id;
  std::string target_name;
  /// The ids of the nodes that could not take the allocation anyway, and so stay open.
  std::set<std::string> harmless;
};

struct Movers {
  Api& api;
  Inventory& inventory;
  Closures& closures;
  io::Clock& clock;
};

[[nodiscard]] std::unique_ptr<platform::Operation> steered_move(const Movers& movers, MoveOrder order);

}  // namespace evenkeel::nomad
