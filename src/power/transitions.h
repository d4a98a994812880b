#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "power/drivers.h"
#include "power/memory.h"
#include "power/powered.h"

/// The stages of closing, opening, stopping and waking a node, and of growing a pool, with their hooks.
namespace evenkeel::power {

/// What one step on a node or a pool works with.
struct TransitionContext {
  Powered& platform;
  /// The platform's own actuator, which closes and opens.
  platform::Actuator& actuator;
  std::string pool;
  const PoolDrivers& drivers;
  Driver driver;
  /// Writes the energy log.
  std::function<void(Power, std::optional<double>)> log;
  /// The names of the pool's nodes that are up, as of now.
  std::function<std::vector<std::string>()> members;
};

/// Returns the operation for a step. With `resumed`, it follows what an earlier run began.
[[nodiscard]] std::unique_ptr<platform::Operation> transition(TransitionContext context, const Step& step,
                                                              bool resumed);

}  // namespace evenkeel::power
