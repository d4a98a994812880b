#pragma once

#include <optional>
#include <vector>

#include "config/config.h"

/// Translates a proxlb.yaml into evenkeel's configuration, with a warning for each key that has no effect.
namespace evenkeel::proxmox {

/// Returns nothing unless the documents are a proxlb.yaml. Throws InputError if that is invalid.
[[nodiscard]] std::optional<config::Config> import_proxlb(const std::vector<io::Yaml>& documents);

}  // namespace evenkeel::proxmox
