#pragma once

#include "platform/module.h"

/// The one place that names the platforms. main() passes it to the command line.
namespace evenkeel::platforms {

/// In the order in which help and messages list them.
[[nodiscard]] platform::Modules all_modules();

}  // namespace evenkeel::platforms
