#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/os/clock.h"
#include "io/os/command_runner.h"

/// What a platform and a run may use of the world around them. The demo gets an Environment that runs
/// nothing, sends nothing and keeps nothing, so no other code needs to know that it is the demo.
namespace evenkeel::platform {

/// Takes one line of progress.
using Say = std::function<void(const std::string&)>;

/// The program around a run: a terminal, or the daemon's loop.
struct Host {
  Say say = [](const std::string& /*line*/) {};
  /// Whether the program has been asked to end.
  std::function<bool()> interrupted = [] { return false; };
  /// Takes the cause of a long wait for the platform while that lasts, and an empty text when it has ended.
  Say stalled = [](const std::string& /*cause*/) {};
};

/// By default it reaches nothing, which suits a simulation.
struct Environment {
  Host host;
  std::shared_ptr<io::Clock> clock = std::make_shared<io::ManualClock>();
  std::shared_ptr<io::CommandRunner> commands = io::skipped_commands([](const io::Program& /*program*/) {});
  /// Whether notices may go to the receivers that the configuration names.
  bool sends_notices = false;
  /// Returns the folder of the journal, or an empty text to keep that in memory. Throws PolicyError if none
  /// can be found, which is why it is asked only when a folder is needed.
  std::function<std::string()> state_folder = [] { return std::string(); };
};

}  // namespace evenkeel::platform
