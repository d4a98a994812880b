#pragma once

#include "cli/options.h"
#include "platform/platform.h"

/// The larger parts of `evenkeel power`. Each gives the exit code.
namespace evenkeel::cli {

/// Works while the platform is down.
[[nodiscard]] int wake_all(const Options& options);
[[nodiscard]] int reserve(const Options& options, platform::Platform& platform);

}  // namespace evenkeel::cli
