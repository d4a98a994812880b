#pragma once

#include <optional>
#include <vector>

#include "config/config.h"

/// Translates a DeschedulerPolicy into evenkeel's configuration, with a warning for whatever has no effect.
namespace evenkeel::kubernetes {

/// Finds the policy among the documents, or in their ConfigMaps. Returns nothing if there is none, and throws
/// InputError if there are several or it is invalid.
[[nodiscard]] std::optional<config::Config> import_descheduler(const std::vector<io::Yaml>& documents);

}  // namespace evenkeel::kubernetes
