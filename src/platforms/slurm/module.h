#pragma once

#include <memory>

#include "platform/module.h"

/// The Slurm cluster behind `--slurm`. It is read and drained through the command-line tools, whose plain
/// output is the same from 22.05 to 25.11.
namespace evenkeel::slurm {

[[nodiscard]] std::unique_ptr<platform::PlatformModule> make_module();

}  // namespace evenkeel::slurm
