#include "io/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "io/error.h"

namespace evenkeel::io {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_of(const Program& program) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!program.environment.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : program.environment) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::string read_all(int descriptor) {
  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
    count = read(descriptor, buffer.data(), buffer.size());
    if (count > 0) output.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return output;
}

}  // namespace

std::string output_of(const Program& program) {
  std::vector<std::string> words = program.words;
  std::vector<std::string> environment = environment_of(program);
  const auto cannot_run = [&](int cause) {
    return InputError(
        fmt::format("cannot run {}: {}", words.front(), std::generic_category().message(cause)));
  };
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) throw cannot_run(errno);

  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
  if (!program.reads_our_input)
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words.front().c_str(), &actions, nullptr,
                                   pointers_to(words).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(pipe_ends[1]);
  std::string output = read_all(pipe_ends[0]);
  close(pipe_ends[0]);
  if (failure != 0) throw cannot_run(failure);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw cannot_run(errno);
  }
  if (status != 0) throw InputError(words.front() + " failed");
  return output;
}

}  // namespace evenkeel::io
