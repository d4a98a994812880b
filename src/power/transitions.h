#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "platform/platform.h"
#include "power/drivers.h"
#include "power/memory.h"

namespace evenkeel::power {

/// What one step on a node or a pool works with.
struct TransitionContext {
  platform::Platform& platform;
  /// The platform's own, which closes and opens.
  platform::Actuator& actuator;
  std::string pool;
  const PoolDrivers& gear;
  Driver driver;
  /// Writes the energy log.
  std::function<void(Power, std::optional<double>)> log;
  /// The names of the pool's nodes that are up, as of now.
  std::function<std::vector<std::string>()> members;
};

/// With `resumed`, it follows what an earlier run began.
[[nodiscard]] std::unique_ptr<platform::Operation> transition(TransitionContext context, const Step& step,
                                                              bool resumed);

}  // namespace evenkeel::power
