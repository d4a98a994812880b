#pragma once

#include <memory>

#include "platform/module.h"

/// The cluster behind `--demo`, which exists only in memory.
namespace evenkeel::simulated {

[[nodiscard]] std::unique_ptr<platform::PlatformModule> make_module();

}  // namespace evenkeel::simulated
