#include "io/os/service.h"

#include <systemd/sd-daemon.h>

#include <atomic>
#include <csignal>
#include <string>

#include "io/os/machine.h"

namespace evenkeel::io {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> hung_up;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

void tell_supervisor(std::string_view state) {
  // sd_notify() waits while the socket is full, and a supervisor with no watchdog may stop reading.
  static std::atomic<bool> has_pinged;
  if (state == "WATCHDOG=1" && has_pinged.exchange(true) && environment_variable("WATCHDOG_USEC").empty())
    return;
  sd_notify(0, std::string(state).c_str());
}

void catch_hangups() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { hung_up = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGHUP, &action, nullptr);
}

bool take_hangup() { return hung_up.exchange(false); }

}  // namespace evenkeel::io
