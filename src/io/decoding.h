#pragma once

#include <string_view>

#include "io/byte_source.h"

/// Undoes what happens to a file on its way here: compression, and the encodings of Windows' tools. Both are
/// recognised by content, not by name.
namespace evenkeel::io {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The same text as plain UTF-8: gzip is unpacked, UTF-16 is converted, and a byte-order mark is dropped.
[[nodiscard]] ByteSource decoded(ByteSource source);

}  // namespace evenkeel::io
