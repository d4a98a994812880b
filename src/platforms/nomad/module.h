#pragma once

#include <memory>

#include "platform/module.h"

/// Nomad, live or from what its API has printed.
namespace evenkeel::nomad {

[[nodiscard]] std::unique_ptr<platform::PlatformModule> make_module();

}  // namespace evenkeel::nomad
