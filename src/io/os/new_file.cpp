#include "io/os/new_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "io/os/files.h"

namespace evenkeel::io {

bool create_file(const std::string& path, std::string_view content) {
  // The empty file reserves the name, and the content then replaces it in one step.
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, mode_t{0666});
  if (descriptor < 0) {
    if (errno == EEXIST) return false;
    throw InputError(fmt::format("{}: cannot create it: {}. Check the folder and its permissions.", path,
                                 std::generic_category().message(errno)));
  }
  close(descriptor);
  try {
    write_file(path, content);
  } catch (const InputError&) {
    unlink(path.c_str());
    throw;
  }
  return true;
}

}  // namespace evenkeel::io
