#pragma once

#include <functional>
#include <memory>

#include "apply/platform.h"
#include "platforms/kubernetes/families.h"
#include "platforms/kubernetes/steering.h"

namespace evenkeel::kubernetes {

/// What the moves of one run share.
struct Movers {
  Client& client;
  Families& families;
  Steering& steering;
  bool surge = false;
  /// Throws unless this run may still act.
  std::function<void()> require_turn;
  /// Takes the name of each replacement that has started.
  std::function<void(const std::string&)> remember;
};

/// Done when the replacement is Ready and the old pod has gone.
[[nodiscard]] std::unique_ptr<apply::Operation> pod_move(Movers movers, Step step);

}  // namespace evenkeel::kubernetes
