#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/os/process.h"

/// Starts programs on behalf of code that should not know whether they really run.
namespace evenkeel::io {

class CommandRunner {
 public:
  CommandRunner() = default;
  CommandRunner(const CommandRunner&) = delete;
  CommandRunner& operator=(const CommandRunner&) = delete;
  virtual ~CommandRunner() = default;

  /// Returns at once. Throws InputError if the program cannot be started.
  [[nodiscard]] virtual std::unique_ptr<Child> start(const Program& program) = 0;
};

/// Runs each program as a Process.
[[nodiscard]] std::shared_ptr<CommandRunner> system_commands();

/// Runs nothing. Each program is passed to `skipped`, and succeeds at once without output.
[[nodiscard]] std::shared_ptr<CommandRunner> skipped_commands(std::function<void(const Program&)> skipped);

}  // namespace evenkeel::io
