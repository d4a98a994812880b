#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/os/process.h"

/// Fills in the commands that users configure for drivers, hooks and rolls.
namespace evenkeel::platform {

/// Returns the program for a user's command. Each fact replaces its `{name}` within the words, and is in the
/// environment as `EVENKEEL_NAME`. No shell reads either, so a name from the cluster cannot become code.
[[nodiscard]] io::Program program_for(const std::vector<std::string>& words,
                                      const std::map<std::string, std::string>& facts);

}  // namespace evenkeel::platform
