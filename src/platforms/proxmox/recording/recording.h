#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "platforms/proxmox/api.h"

/// Saves what a cluster has answered, in a form that its owner can send with a bug report.
namespace evenkeel::proxmox {

/// Throws PolicyError if saving to `file` would replace anything but an earlier recording.
void require_replaceable(const std::string& file);

/// Returns the exchanges as one JSON document. Numbers and the API's own words are kept, each name is
/// replaced by the same made-up one throughout, and any other text is removed. `now` is in Unix seconds.
[[nodiscard]] std::string anonymous_recording(const std::vector<Exchange>& exchanges, std::int64_t now);

}  // namespace evenkeel::proxmox
