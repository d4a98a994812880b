#pragma once

#include <string>

#include "apply/platform.h"

/// Talking to whoever runs the command.
namespace evenkeel::cli {

/// One line of progress, on standard error.
void say(const std::string& line);
[[nodiscard]] apply::Host terminal_host();
/// Waits for a line, and is true only for a yes. An interruption is a no.
[[nodiscard]] bool confirm(const std::string& question);

}  // namespace evenkeel::cli
