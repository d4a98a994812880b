#pragma once

#include "platform/module.h"

/// The command line: it parses, calls service/, and prints.
namespace evenkeel::cli {

/// Runs one command with the platforms of this registry, and returns the process's exit code.
[[nodiscard]] int run(int argc, const char* const* argv, const platform::Registry& registry);

}  // namespace evenkeel::cli
