#pragma once

#include <cstdint>
#include <string_view>

#include "io/json/json.h"
#include "platforms/kubernetes/decode/records.h"

namespace evenkeel::kubernetes {

/// Adds one API object to `records`, skipping kinds that have no bearing on placement. `now` is in
/// Unix seconds. Throws InputError naming the object and the field.
void decode(io::Json object, std::string_view kind, std::int64_t now, Records& records);

/// Operators define kinds of their own with the same names, such as Longhorn's Node.
[[nodiscard]] bool is_custom(std::string_view api_version);

/// The reverse of decode, for a kind that is watched. Its shape stays.
void forget(io::Json object, std::string_view kind, Records& records);

}  // namespace evenkeel::kubernetes
