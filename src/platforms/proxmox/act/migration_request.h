#pragma once

#include <string>

#include "model/step.h"
#include "platforms/proxmox/inventory.h"

/// What is asked of the cluster before a migration, and the request that starts one.
namespace evenkeel::proxmox {

/// Returns what the cluster has against the step right now, or an empty text.
[[nodiscard]] std::string objection_to(Api& api, Inventory& inventory, const Step& step);

/// Returns the parameters that take `guest`, as it is now, to the step's target.
[[nodiscard]] Parameters migration_parameters(Inventory& inventory, const Settings& settings,
                                              const Step& step, const GuestRecord& guest);

}  // namespace evenkeel::proxmox
