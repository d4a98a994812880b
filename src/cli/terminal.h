#pragma once

#include <string>

#include "cli/options.h"
#include "platform/platform.h"

/// Talking to whoever runs the command.
namespace evenkeel::cli {

/// One line of progress, on standard error.
void say(const std::string& line);
[[nodiscard]] platform::Host terminal_host();
/// Throws PolicyError unless the options approve, or whoever is at the terminal does.
void require_approval(const Options& options, const std::string& question);

/// For commands that have no dry run, when the configuration asks for one.
void require_no_dry_run(const Options& options, std::string_view command);

}  // namespace evenkeel::cli
