#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/os/descriptor.h"

/// Runs other programs, without a shell and without ever blocking on their output.
namespace evenkeel::io {

struct Program {
  /// The command, looked up in PATH unless it holds a slash, and its arguments. No shell is involved.
  std::vector<std::string> words;
  /// These variables are added to our own.
  std::map<std::string, std::string> environment;
  /// This is its standard input, unless it reads ours.
  std::string input;
  bool reads_our_input = false;
  /// What it writes goes to our standard error as it comes, instead of being kept.
  bool shows_output = false;
  bool shows_errors = false;
};

struct Exit {
  /// For a program that was killed, this is 128 plus the signal's number.
  int status = 0;
  std::string output;
  std::string errors;

  /// Its status and the last line of its errors, to end a message with.
  [[nodiscard]] std::string complaint() const;
};

/// A program that has been started. Destroying this kills the program and its children, unless it has ended
/// or been let go.
class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  virtual ~Child() = default;

  /// Returns how the program ended, or nothing if it is still running after `seconds`.
  [[nodiscard]] virtual std::optional<Exit> wait(double seconds) = 0;
  /// Lets the program outlive this object.
  virtual void let_go() = 0;
  /// Returns a text by which Process::is_running() knows the program, even from another process.
  [[nodiscard]] virtual std::string stamp() const = 0;
};

/// A real program. Its output goes to files in memory, so it never waits for us, and it can outlive us.
class Process final : public Child {
 public:
  /// Throws InputError if it cannot be started.
  explicit Process(const Program& program);
  ~Process() override;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] std::optional<Exit> wait(double seconds) override;
  void let_go() override { kills_ = false; }
  [[nodiscard]] std::string stamp() const override;
  [[nodiscard]] static bool is_running(const std::string& stamp);

 private:
  Descriptor output_;
  Descriptor errors_;
  pid_t id_ = 0;
  bool own_group_ = false;
  bool kills_ = true;
  std::optional<Exit> exit_;
};

/// Keeps a variable of our environment from every program that is started later. Call it before any thread
/// starts.
void hide_from_children(std::string name);

/// Returns what the program prints. Its errors go to ours. Throws InputError unless it exits with 0.
[[nodiscard]] std::string output_of(Program program);

}  // namespace evenkeel::io
