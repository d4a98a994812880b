#include "io/os/service.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <atomic>
#include <csignal>
#include <cstddef>

#include "io/os/descriptor.h"
#include "io/os/machine.h"

namespace evenkeel::io {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> hung_up;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

void tell_supervisor(std::string_view state) {
  std::string path = environment_variable("NOTIFY_SOCKET");
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  if (path.front() == '@') path.front() = '\0';
  path.copy(address.sun_path, path.size());
  const Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sendto(sender.number(), state.data(), state.size(), MSG_DONTWAIT,
         reinterpret_cast<const sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
}

void catch_hangups() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { hung_up = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGHUP, &action, nullptr);
}

bool take_hangup() { return hung_up.exchange(false); }

}  // namespace evenkeel::io
