#pragma once

#include <string_view>
#include <vector>

#include "cli/options.h"

/// The table of commands, from which help, the manual and the completions are made.
namespace evenkeel::cli {

struct Argument {
  /// The name ends in dots if there may be many.
  std::string_view name;
  std::string_view help;
  bool required = true;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view examples;
  std::vector<config::Topic> topics;
  /// Returns the process's exit code, or throws an error that is meant for the user.
  int (*run)(Options&);
  std::vector<Argument> arguments;
  /// See config::Line.
  std::vector<config::Topic> file_topics;
};

[[nodiscard]] std::vector<Command> commands();
[[nodiscard]] std::vector<const config::Setting*> settings_of(const Command& command,
                                                              const config::Settings& all);

int run_apply(Options& options);
int run_check(Options& options);
int run_completion(Options& options);
int run_reference(Options& options);
int run_config(Options& options);
int run_daemon(Options& options);
int run_approve(Options& options);
int run_reject(Options& options);
int run_pause(Options& options);
int run_resume(Options& options);
int run_demo(Options& options);
int run_doctor(Options& options);
int run_drain(Options& options);
int run_explain(Options& options);
int run_fit(Options& options);
int run_size(Options& options);
int run_history(Options& options);
int run_init(Options& options);
int run_place(Options& options);
int run_plan(Options& options);
int run_power(Options& options);
int run_simulate(Options& options);
int run_recover(Options& options);
int run_roll(Options& options);
int run_start(Options& options);
int run_snapshot(Options& options);
int run_status(Options& options);

}  // namespace evenkeel::cli
