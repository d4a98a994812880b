#pragma once

#include <string>
#include <vector>

#include "cli/options.h"
#include "service/proposal.h"

/// Talks to whoever runs the command. Progress, warnings and questions go to standard error.
namespace evenkeel::cli {

void say(const std::string& line);
void warn(const std::vector<std::string>& warnings);
[[nodiscard]] platform::Host terminal_host();
/// Connects to the cluster that the options name, with the terminal as the host.
[[nodiscard]] service::Connection connect(const Options& options);

/// Returns who has approved. Throws PolicyError unless the options do, or whoever is at the terminal does.
[[nodiscard]] service::Approver require_approval(const Options& options, const std::string& question);

}  // namespace evenkeel::cli
