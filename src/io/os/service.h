#pragma once

#include <string_view>

/// What a daemon owes its supervisor: notices of its state, and a reload on SIGHUP.
namespace evenkeel::io {

/// Sends a line of systemd's protocol, such as `READY=1`. Does nothing if nobody listens. If the supervisor
/// has set no watchdog, only the first `WATCHDOG=1` is sent.
void tell_supervisor(std::string_view state);

/// From now on SIGHUP only asks for a reload.
void catch_hangups();
/// Whether a SIGHUP has come since this was last asked.
[[nodiscard]] bool take_hangup();

}  // namespace evenkeel::io
