#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Whole files, folders and the standard streams. Errors name the path and a remedy.
namespace evenkeel::io {

/// Reads a small file whole, decoded as ByteSource::open() does. Throws InputError.
[[nodiscard]] std::string read_file(const std::string& path);
/// Reads a token or URL, without the blanks and line ends that editors add.
[[nodiscard]] std::string read_token(const std::string& path);

/// Replaces the file in one step, so that a failure leaves the old content. Throws InputError.
void write_file(const std::string& path, std::string_view content);

/// Throws InputError if the content did not all arrive.
void write_standard_output(std::string_view content);

/// Ignores a failure, because the reader of progress messages may have gone.
void write_standard_error(std::string_view content);

/// Makes the folder, for its owner alone, unless it exists. Throws InputError.
void make_private_folder(const std::string& path);

[[nodiscard]] bool is_folder(const std::string& path);
/// The files in a folder and in those below it, in order, apart from hidden ones. Throws InputError.
[[nodiscard]] std::vector<std::string> files_in(const std::string& folder);

/// A path that is written in `file` is relative to that file, or with `~/` to the home folder.
[[nodiscard]] std::string path_named_in(const std::string& file, const std::string& path);

/// Whether both paths lead to one existing file.
[[nodiscard]] bool same_file(const std::string& first, const std::string& second);

}  // namespace evenkeel::io
