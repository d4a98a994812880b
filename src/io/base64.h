#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Base64, in which credentials and certificates travel inside JSON and HTTP headers.
namespace evenkeel::io {

[[nodiscard]] std::string to_base64(std::string_view bytes);
/// Ignores white space. Returns nothing if the text is not base64.
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

}  // namespace evenkeel::io
