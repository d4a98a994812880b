#pragma once

#include <string>
#include <string_view>

/// Writes a file that must not replace another.
namespace evenkeel::io {

/// Returns false, and touches nothing, if anything has that name already, even a link that leads nowhere.
/// Throws InputError for any other failure, and then leaves no file.
[[nodiscard]] bool create_file(const std::string& path, std::string_view content);

}  // namespace evenkeel::io
