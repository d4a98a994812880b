#pragma once

#include <cstddef>
#include <optional>

#include "io/byte_source.h"

namespace evenkeel::io {

/// Steps over what kubectl and pvesh print beside a document: blank lines, warnings, containers' logs.
/// Gives the first byte of what follows that is not blank, or nothing at the end, and counts `line` on.
/// Throws NotData for a table, and for an error message, which means that something is missing.
[[nodiscard]] std::optional<char> skip_chatter(ByteSource& source, std::size_t& line);

}  // namespace evenkeel::io
