#pragma once

#include <string_view>

#include "io/json/json.h"
#include "platforms/kubernetes/decode/records.h"

/// Decodes what a pod needs of a node's container runtime and volume drivers, and what a node reports of
/// them.
namespace evenkeel::kubernetes {

void decode_runtime_needs(io::Json pod_spec, PodShape& shape);
void decode_runtime(io::Json node_status, NodeRecord& node);
/// Returns the CSI driver that serves an old built-in kind of disk, or an empty text.
[[nodiscard]] std::string_view driver_replacing(std::string_view kind);

}  // namespace evenkeel::kubernetes
