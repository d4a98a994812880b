#pragma once

#include <string>
#include <vector>

#include "service/power/power_orders.h"

/// `evenkeel power suspend` and `resume`, which a scheduler with power saving of its own calls.
namespace evenkeel::service {

/// Switches the nodes of these host lists, all at once. It takes no lock, since the scheduler runs several
/// such calls side by side. A node is stopped only if the scheduler lists it as powering down. One is woken
/// even if the scheduler or the journal cannot be read. Throws PolicyError or InputError.
[[nodiscard]] Switched switch_for_scheduler(const Configuration& configuration, const platform::Host& host,
                                            const std::vector<std::string>& host_lists, bool on);

}  // namespace evenkeel::service
