#pragma once

#include <optional>
#include <string>

#include "model/cluster.h"
#include "model/step.h"

/// The last check of a move on a platform where evenkeel binds the replacement to its node itself, so that
/// no scheduler checks it.
namespace evenkeel::check {

struct Objection {
  std::string message;
  /// Whether waiting may help: the successor may be too new to be seen, or be held up by the workload that
  /// it replaces.
  bool may_pass = false;
};

/// Why `successor`, which waits for a node, may not take the target of the move that it results from.
/// Only closures, filters, capacity and hard rules count, since the old workload has left already.
[[nodiscard]] std::optional<Objection> objection_to_arrival(Cluster cluster, const std::string& successor,
                                                            const Step& move);

}  // namespace evenkeel::check
