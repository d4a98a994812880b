#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

/// Finds the line of a fault in JSON text. simdjson keeps no positions, so these go over the text again, and
/// only after something has failed. Both count the newlines before the place.
namespace evenkeel::io {

/// Where the text stops being JSON. Nothing if it is valid, or is the start of a valid text that was cut off.
[[nodiscard]] std::optional<std::size_t> lines_before_syntax_error(std::string_view text);

/// Where a value of a valid text is, or its key if it has one. `route` holds the position of the element or
/// member to enter at each depth.
[[nodiscard]] std::size_t lines_before_value(std::string_view text, const std::vector<std::size_t>& route);

}  // namespace evenkeel::io
