#include "io/os/inputs.h"

#include <sys/stat.h>

#include <mutex>
#include <set>
#include <utility>

namespace evenkeel::io {
namespace {

struct Inputs {
  std::mutex mutex;
  std::set<std::pair<dev_t, ino_t>> files;
};

Inputs& inputs() {
  static Inputs all;
  return all;
}

}  // namespace

void note_input(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return;
  const std::scoped_lock lock(inputs().mutex);
  inputs().files.emplace(status.st_dev, status.st_ino);
}

bool was_read(const std::string& path) {
  struct stat status{};
  const std::scoped_lock lock(inputs().mutex);
  return stat(path.c_str(), &status) == 0 && inputs().files.contains({status.st_dev, status.st_ino});
}

}  // namespace evenkeel::io
