#pragma once

#include <string_view>

/// Life under a supervisor.
namespace evenkeel::io {

/// Sends a line of systemd's protocol, such as `READY=1`. Does nothing if nobody listens.
void tell_supervisor(std::string_view state);

/// From now on SIGHUP only asks for a reload.
void catch_hangups();
/// Whether one has come since this was last asked.
[[nodiscard]] bool take_hangup();

}  // namespace evenkeel::io
