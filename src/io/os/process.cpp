#include "io/os/process.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <set>
#include <sstream>
#include <system_error>

#include "base/error.h"
#include "io/os/clock.h"
#include "io/os/status_line.h"

namespace evenkeel::io {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::set<std::string>& hidden_variables() {
  static std::set<std::string> names;
  return names;
}

std::vector<std::string> environment_of(const Program& program) {
  std::vector<std::string> entries;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    if (!program.environment.contains(name) && !hidden_variables().contains(name)) entries.push_back(text);
  }
  for (const auto& [name, value] : program.environment) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::string content_of(const Descriptor& file) {
  std::string content;
  std::array<char, 65536> buffer{};
  for (ssize_t count = 0;
       (count = pread(file.number(), buffer.data(), buffer.size(), std::ssize(content))) > 0;) {
    content.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return content;
}

/// Its id and its start, which no later process shares. Empty once it has ended.
std::string stamp_of(const std::string& id) {
  std::ifstream file("/proc/" + id + "/stat");
  std::string line;
  std::getline(file, line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string field;
  if (!(fields >> field) || field == "Z") return {};
  for (int position = 3; position < 22; ++position) fields >> field;
  return id + " " + field;
}

int memory_file() { return memfd_create("evenkeel", MFD_CLOEXEC); }

}  // namespace

void hide_from_children(std::string name) { hidden_variables().insert(std::move(name)); }

std::string Exit::complaint() const {
  std::string_view last = errors.empty() ? output : errors;
  last = last.substr(0, last.find_last_not_of(" \r\n") + 1);
  last.remove_prefix(last.rfind('\n') + 1);
  return fmt::format("exit {}{}{}", status, last.empty() ? "" : ": ", last.substr(0, 300));
}

Process::Process(const Program& program)
    : output_(memory_file()), errors_(memory_file()), own_group_(!program.reads_our_input) {
  // A parent that ignores SIGCHLD passes that on, and the kernel then discards the status of every child.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  std::vector<std::string> words = program.words;
  std::vector<std::string> environment = environment_of(program);
  const Descriptor input(memory_file());
  int failure = pwrite(input.number(), program.input.data(), program.input.size(), 0) < 0 ? errno : 0;

  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  if (!program.reads_our_input) posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, program.shows_output ? STDERR_FILENO : output_.number(),
                                   STDOUT_FILENO);
  if (!program.shows_errors) posix_spawn_file_actions_adddup2(&actions, errors_.number(), STDERR_FILENO);
  // In a group of its own, it does not get the Ctrl-C that is meant for us.
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  if (own_group_) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  if (failure == 0) {
    failure = posix_spawnp(&id_, words.front().c_str(), &actions, &attributes, pointers_to(words).data(),
                           pointers_to(environment).data());
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw InputError(
        fmt::format("cannot run {}: {}", words.front(), std::generic_category().message(failure)));
  }
}

Process::~Process() {
  if (exit_ || !kills_) return;
  kill(own_group_ ? -id_ : id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::string Process::stamp() const { return stamp_of(std::to_string(id_)); }

bool Process::is_running(const std::string& stamp) {
  return !stamp.empty() && stamp_of(stamp.substr(0, stamp.find(' '))) == stamp;
}

std::optional<Exit> Process::wait(double seconds) {
  SystemClock clock;
  const double start = clock.now();
  while (!exit_) {
    int status = 0;
    const pid_t ended = waitpid(id_, &status, WNOHANG);
    if (ended < 0) {
      exit_ =
          Exit{255, content_of(output_), "its status was lost: " + std::generic_category().message(errno)};
      break;
    }
    if (ended > 0) {
      exit_ = Exit{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), content_of(output_),
                   content_of(errors_)};
      break;
    }
    const double waited = clock.now() - start;
    if (waited >= seconds) break;
    clock.sleep(std::min(0.05, 0.001 + waited / 8));
  }
  return exit_;
}

std::string output_of(Program program) {
  // The program may ask a question on the terminal.
  const StatusPause pause;
  program.shows_errors = true;
  Process process(program);
  std::optional<Exit> exit;
  while (!exit) exit = process.wait(1);
  if (exit->status != 0) throw InputError(program.words.front() + " failed");
  return exit->output;
}

}  // namespace evenkeel::io
