#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/os/descriptor.h"

namespace evenkeel::io {

struct Program {
  /// The command, looked up in PATH unless it holds a slash, and its arguments. No shell is involved.
  std::vector<std::string> words;
  /// Added to our own environment.
  std::map<std::string, std::string> environment;
  /// Its standard input, unless it reads ours.
  std::string input;
  bool reads_our_input = false;
  /// What it writes goes to our standard error as it comes, instead of being kept.
  bool shows_output = false;
  bool shows_errors = false;
};

struct Exit {
  /// 128 and the signal's number if it was killed.
  int status = 0;
  std::string output;
  std::string errors;

  /// Its status and the last line of its errors, to end a message with.
  [[nodiscard]] std::string complaint() const;
};

/// A running program. Its output goes to files in memory, so it never waits for us, and it can outlive us.
class Process {
 public:
  /// Throws InputError if it cannot be started.
  explicit Process(const Program& program);
  /// Kills it, with its children, unless it has ended or been let go.
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Nothing if it is still running after `seconds`.
  [[nodiscard]] std::optional<Exit> wait(double seconds = 0);
  void let_go() { kills_ = false; }
  /// By this, is_running() knows it even from another process.
  [[nodiscard]] std::string stamp() const;
  [[nodiscard]] static bool is_running(const std::string& stamp);

 private:
  Descriptor output_;
  Descriptor errors_;
  pid_t id_ = 0;
  bool own_group_ = false;
  bool kills_ = true;
  std::optional<Exit> exit_;
};

/// What the program prints. Its errors go to ours. Throws InputError unless it exits with 0.
[[nodiscard]] std::string output_of(Program program);

}  // namespace evenkeel::io
