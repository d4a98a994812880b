#pragma once

#include <string_view>
#include <vector>

#include "cli/options.h"
#include "cli/setting.h"

namespace evenkeel::cli {

struct Argument {
  /// Ends in dots if there may be many.
  std::string_view name;
  std::string_view help;
  bool required = true;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view examples;
  std::vector<Topic> topics;
  /// Returns the process's exit code, or throws an error that is meant for the user.
  int (*run)(const Options&);
  std::vector<Argument> arguments;
};

[[nodiscard]] std::vector<Command> commands();
[[nodiscard]] std::vector<const Setting*> settings_of(const Command& command);

int run_apply(const Options& options);
int run_check(const Options& options);
int run_completion(const Options& options);
int run_reference(const Options& options);
int run_config(const Options& options);
int run_daemon(const Options& options);
int run_pause(const Options& options);
int run_resume(const Options& options);
int run_demo(const Options& options);
int run_doctor(const Options& options);
int run_explain(const Options& options);
int run_history(const Options& options);
int run_place(const Options& options);
int run_plan(const Options& options);
int run_power(const Options& options);
int run_simulate(const Options& options);
int run_recover(const Options& options);
int run_roll(const Options& options);
int run_snapshot(const Options& options);
int run_status(const Options& options);

}  // namespace evenkeel::cli
