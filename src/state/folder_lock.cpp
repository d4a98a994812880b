#include "state/folder_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "io/http/http.h"
#include "io/os/files.h"
#include "io/os/machine.h"

namespace evenkeel::state {
namespace {

std::string lock_path(const std::string& folder, const std::string& identity) {
  io::make_private_folder(folder);
  return fmt::format("{}/{}.lock", folder, io::url_encoded(identity));
}

}  // namespace

FolderLock::FolderLock(const std::string& folder, const std::string& identity)
    : file_(open(lock_path(folder, identity).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  if (file_.number() >= 0 && flock(file_.number(), LOCK_EX | LOCK_NB) == 0) {
    const std::string us = io::process_name();
    // The name is only for the message below, so a full disk may lose it.
    [[maybe_unused]] const bool named =
        ftruncate(file_.number(), 0) == 0 && write(file_.number(), us.data(), us.size()) > 0;
    return;
  }
  const int cause = errno;
  const std::string path = lock_path(folder, identity);
  if (cause == EWOULDBLOCK) {
    throw Busy(fmt::format("another run is acting on {}: {}. Wait for it to end, or stop it.", identity,
                           io::read_file(path)));
  }
  throw InputError(fmt::format("{}: cannot lock it: {}. Check the folder, or give another --state-dir.", path,
                               std::generic_category().message(cause)));
}

}  // namespace evenkeel::state
