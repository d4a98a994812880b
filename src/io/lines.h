#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "io/byte_source.h"

/// Reads formats with one record on each line, such as job logs, without holding the whole file.
namespace evenkeel::io {

/// Hands over each line, without its ending, and its number. Throws InputError for an absurdly long one.
void read_lines(ByteSource& source, const std::function<void(std::string_view, std::size_t)>& take);

}  // namespace evenkeel::io
