#pragma once

#include <string>
#include <string_view>

namespace evenkeel::io {

/// For small files. Throws InputError.
[[nodiscard]] std::string read_file(const std::string& path);

/// Replaces the file in one step, so that a failure leaves the old content. Throws InputError.
void write_file(const std::string& path, std::string_view content);

/// Throws InputError if the content did not all arrive.
void write_standard_output(std::string_view content);

/// Whether both paths lead to one existing file.
[[nodiscard]] bool same_file(const std::string& first, const std::string& second);

}  // namespace evenkeel::io
