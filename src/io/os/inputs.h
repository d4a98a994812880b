#pragma once

#include <string>

/// Remembers which files this process has read, so that no output replaces one of them, whichever folder,
/// link or redirection led to it.
namespace evenkeel::io {

/// Notes the file behind an open descriptor, if it is a regular file.
void note_input(int descriptor);

/// Whether the path leads to a file that note_input() has seen.
[[nodiscard]] bool was_read(const std::string& path);

}  // namespace evenkeel::io
