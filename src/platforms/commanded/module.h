#pragma once

#include <memory>

#include "platform/module.h"

/// Any batch system, through the three commands under the key `batch` of a configuration.
namespace evenkeel::commanded {

[[nodiscard]] std::unique_ptr<platform::PlatformModule> make_module();

}  // namespace evenkeel::commanded
