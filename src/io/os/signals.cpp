#include "io/os/signals.h"

#include <atomic>

namespace evenkeel::io {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> interrupted;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

Interruption::Interruption(std::initializer_list<int> signals) {
  for (const int signal : signals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    previous_.emplace_back(signal, action);
    // As under nohup.
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;
    action.sa_handler = [](int /*signal*/) { interrupted = true; };
    // A closing terminal may hang up twice, through the kernel and through the shell.
    action.sa_flags = (signal == SIGHUP ? 0 : static_cast<int>(SA_RESETHAND)) | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

Interruption::~Interruption() {
  for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
}

bool Interruption::happened() { return interrupted; }

void survive_failed_writes() {
  // Unlike SIG_IGN, a handler is not inherited by the programs that we run.
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) {};
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaction(signal, &action, nullptr);
}

}  // namespace evenkeel::io
