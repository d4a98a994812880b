#pragma once

#include "platforms/batch/state.h"
#include "platforms/gridengine/records.h"

/// Says what Grid Engine's queues, resources, parallel environments and reservations mean in the terms that
/// all batch systems share. A processor there is a slot here.
namespace evenkeel::gridengine {

inline constexpr batch::Naming kNaming{"Grid Engine", "gridengine"};

/// The resources whose values state_of() needs for these jobs.
[[nodiscard]] std::set<std::string> resources_to_read(const Records& records);

[[nodiscard]] batch::BatchNodes hosts_of(const Records& records);
[[nodiscard]] batch::BatchState state_of(const Records& records);

}  // namespace evenkeel::gridengine
