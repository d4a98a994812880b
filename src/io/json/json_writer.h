#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "io/json/json_writer_fwd.h"

/// Builds and writes JSON. The library's header is slow to compile, so include this from source files, and
/// name the type in headers through io/json/json_writer_fwd.h.
///
/// Braces read `{"a", "b"}` as a member and `{}` as null. Where the values could be either, say
/// `OrderedJson::array({...})` or `OrderedJson::object({...})`.
namespace evenkeel::io {

/// The value on one line. Bytes that are not UTF-8, which file names may hold, become U+FFFD.
[[nodiscard]] std::string compact(const OrderedJson& value);
/// The same, but indented by two spaces and ended by a newline.
[[nodiscard]] std::string indented(const OrderedJson& value);

}  // namespace evenkeel::io
