#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/os/process.h"

namespace evenkeel::platform {

/// A user's command. Each fact replaces its `{name}` within the words, and is in the environment as
/// `EVENKEEL_NAME`. No shell reads either, so a name from the cluster cannot become code.
[[nodiscard]] io::Program program_for(const std::vector<std::string>& words,
                                      const std::map<std::string, std::string>& facts);

}  // namespace evenkeel::platform
