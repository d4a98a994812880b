#include "io/os/status_line.h"

#include <unistd.h>

#include <mutex>
#include <string>
#include <utility>

namespace evenkeel::io {
namespace {

struct StatusLine {
  std::mutex mutex;
  int pauses = 0;
  bool shown = false;
};

StatusLine& status_line() {
  static StatusLine line;
  return line;
}

/// A line that cannot be drawn is not missed, so a failure is ignored.
void redraw(std::string_view text) {
  const std::string drawn = "\r\x1b[K" + std::string(text);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, drawn.data(), drawn.size());
}

}  // namespace

void show_status(std::string_view text) {
  StatusLine& line = status_line();
  const std::scoped_lock lock(line.mutex);
  if (line.pauses > 0) return;
  redraw(text);
  line.shown = true;
}

StatusPause::StatusPause() {
  StatusLine& line = status_line();
  const std::scoped_lock lock(line.mutex);
  ++line.pauses;
  if (std::exchange(line.shown, false)) redraw("");
}

StatusPause::~StatusPause() {
  StatusLine& line = status_line();
  const std::scoped_lock lock(line.mutex);
  --line.pauses;
}

}  // namespace evenkeel::io
