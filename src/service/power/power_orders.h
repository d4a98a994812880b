#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/energy.h"
#include "service/execution.h"

/// What an operator can do to the nodes of power pools with `evenkeel power`. The configuration must have
/// pools. Each function throws PolicyError or InputError.
namespace evenkeel::service {

struct PowerStatuses {
  std::string cluster;
  std::vector<PowerStatus> nodes;
};

/// Asks the platform and the drivers about these nodes, or about all nodes of all pools if none is named.
[[nodiscard]] PowerStatuses power_statuses(Connection& connection, const Policy& policy,
                                           std::vector<std::string> names);

struct Switched {
  RunReport report;
  /// Every action has been done.
  bool is_complete = false;
};

/// Wakes and opens these nodes, or closes and stops them. One that gets there by itself meanwhile is no
/// failure.
[[nodiscard]] Switched switch_nodes(Connection& connection, const Policy& policy,
                                    const std::vector<std::string>& names, bool on);

enum class PowerNote : std::uint8_t { kEnable, kDisable, kReset };

/// Leaves a note on each node that later runs obey. It needs no lock.
void leave_power_note(Connection& connection, const Policy& policy, const std::vector<std::string>& names,
                      PowerNote note);

struct ReservationOrder {
  /// Either so many empty nodes, or so much room.
  std::int64_t nodes = 0;
  Reading size{};
  double seconds = 0;
  /// Wakes what the reservation needs, and returns only when that is ready.
  bool wait = false;
};

/// Returns when the reservation ends, in Unix seconds.
[[nodiscard]] std::int64_t reserve(Connection& connection, const Policy& policy, const Planner& planner,
                                   const ReservationOrder& order);

/// Tells every node of every pool to switch on, except those that are disabled. It works while the platform
/// is down, and leaves closed nodes closed. Returns a message that says what was done.
[[nodiscard]] std::string wake_all(const Configuration& configuration, const platform::Host& host);

}  // namespace evenkeel::service
