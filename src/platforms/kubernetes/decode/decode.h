#pragma once

#include <cstdint>
#include <string_view>

#include "io/json/json.h"
#include "platforms/kubernetes/decode/records.h"

/// The first half of reading a cluster: API objects become Records, one object at a time, whether they come
/// from a dump, a list or a watch. lower() then builds the model from the records.
namespace evenkeel::kubernetes {

/// Adds one API object to `records`, skipping kinds that have no bearing on placement. `now` is in
/// Unix seconds. Throws InputError naming the object and the field.
void decode(io::Json object, std::string_view kind, std::int64_t now, Records& records);

/// Reads a PersistentVolumeClaim, which need not exist in the cluster.
[[nodiscard]] ClaimRecord decode_claim(io::Json claim);

/// Returns whether an `apiVersion` belongs to a custom resource. Operators define kinds with the same names
/// as the built-in ones, such as Longhorn's Node.
[[nodiscard]] bool is_custom(std::string_view api_version);

/// Removes a deleted object from `records`. `kind` must be one that is watched. A pod's shape stays, since
/// other pods may share it.
void forget(io::Json object, std::string_view kind, Records& records);

}  // namespace evenkeel::kubernetes
