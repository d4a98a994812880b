#include "io/os/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/error.h"
#include "io/byte_source.h"
#include "io/os/machine.h"
#include "io/os/status_line.h"

namespace evenkeel::io {
namespace {

namespace fs = std::filesystem;

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = write(descriptor, content.data(), content.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) content.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

[[noreturn]] void fail_to_write(const std::string& name, int cause) {
  throw InputError(fmt::format("{}: cannot write it: {}. Check the folder, its permissions and free space.",
                               name, std::generic_category().message(cause)));
}

}  // namespace

std::string read_file(const std::string& path) {
  ByteSource source = ByteSource::open(path);
  while (source.extend()) {
  }
  return std::string(source.window());
}

void write_file(const std::string& path, std::string_view content) {
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  // A device or a pipe cannot be replaced, and a link should keep pointing at the file.
  const bool in_place = fs::exists(old) && !fs::is_regular_file(old);
  const std::string target = fs::is_regular_file(old) ? fs::canonical(path).string() : path;
  const std::string draft = in_place ? target : fmt::format("{}.{}.tmp", target, getpid());
  const auto mode = fs::exists(old) ? static_cast<mode_t>(old.permissions()) : mode_t{0666};

  const int descriptor = open(draft.c_str(), O_WRONLY | O_CLOEXEC | (in_place ? 0 : O_CREAT | O_EXCL), mode);
  if (descriptor < 0) fail_to_write(path, errno);
  const bool written = write_all(descriptor, content) &&
                       (in_place || (fsync(descriptor) == 0 && rename(draft.c_str(), target.c_str()) == 0));
  const int cause = errno;
  close(descriptor);
  if (written) return;
  if (!in_place) unlink(draft.c_str());
  fail_to_write(path, cause);
}

void write_standard_output(std::string_view content) {
  if (write_all(STDOUT_FILENO, content)) return;
  if (errno == EPIPE) throw InputError("standard output: the pipe was closed before all was written.");
  fail_to_write("standard output", errno);
}

void write_standard_error(std::string_view content) {
  const StatusPause pause;
  write_all(STDERR_FILENO, content);
}

void make_private_folder(const std::string& path) {
  std::error_code error;
  if (fs::create_directories(path, error)) fs::permissions(path, fs::perms::owner_all, error);
  if (!error) return;
  throw InputError(
      fmt::format("{}: cannot make this folder: {}. Give another with --state-dir.", path, error.message()));
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> paths;
  try {
    for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file()) {
        paths.push_back(entry->path().string());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("{}: cannot read all of it: {}. Check its permissions.", folder, error.code().message()));
  }
  std::ranges::sort(paths);
  return paths;
}

std::string path_named_in(const std::string& file, const std::string& path) {
  if (const std::string home = environment_variable("HOME"); path.starts_with("~/") && !home.empty())
    return home + path.substr(1);
  return (std::filesystem::path(file).parent_path() / path).string();
}

bool same_file(const std::string& first, const std::string& second) {
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

std::string read_token(const std::string& path) {
  std::string token = read_file(path);
  std::erase_if(token, [](unsigned char symbol) { return symbol <= ' '; });
  return token;
}

}  // namespace evenkeel::io
