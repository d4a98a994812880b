#pragma once

#include <string_view>

/// One line at the foot of a terminal that tells what the program is busy with. It gives way to everything
/// else that is written to standard error. Any thread may call these.
namespace evenkeel::io {

/// Replaces the line, unless a StatusPause lives. Standard error must be a terminal.
void show_status(std::string_view text);

/// Removes the line, and keeps it away for as long as this lives, so that others can use the terminal.
class StatusPause {
 public:
  StatusPause();
  ~StatusPause();
  StatusPause(const StatusPause&) = delete;
  StatusPause& operator=(const StatusPause&) = delete;
};

}  // namespace evenkeel::io
