#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "platform/operation.h"
#include "power/drivers.h"

/// Switches a node because its scheduler says so, as Slurm does through its SuspendProgram and ResumeProgram.
/// The scheduler has emptied the node and watches its return, so this neither closes it nor waits for its
/// daemon.
namespace evenkeel::power {

struct DelegatedOrder {
  std::string node;
  std::string pool;
  /// It must outlive the operation.
  const PoolDrivers* drivers = nullptr;
  Driver driver;
  bool on = false;
  /// Writes the energy log, with the watts if the driver has measured them.
  std::function<void(Power, std::optional<double>)> log;
};

/// Runs the hooks, gives the order up to three times, and has the driver confirm it if it can.
[[nodiscard]] std::unique_ptr<platform::Operation> delegated_switch(DelegatedOrder order);

}  // namespace evenkeel::power
