#pragma once

#include <memory>

#include "platform/module.h"

/// The Grid Engine cell behind `--gridengine`. It is read and closed through the command-line tools.
namespace evenkeel::gridengine {

[[nodiscard]] std::unique_ptr<platform::PlatformModule> make_module();

}  // namespace evenkeel::gridengine
