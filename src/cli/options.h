#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "daemon/settings.h"
#include "service/configuration.h"
#include "simulation/options.h"

/// A command line and its configuration file, parsed into the options of each part of the program.
namespace evenkeel::cli {

/// A command line, taken apart but not yet parsed.
struct Invocation {
  platform::Registry registry;
  config::Line line;
  /// The command's own, such as a name or a plan file.
  std::vector<std::string> arguments;
};

struct Options {
  /// Every option is at its default.
  explicit Options(Invocation given);

  /// Kept so that the daemon can read its configuration again.
  Invocation invocation;
  service::Configuration shared;
  OutputOptions output;
  /// Of the workload to place, or of the room to reserve.
  NewWorkload size;
  service::FitSubject fit;
  FleetWishes fleet;
  RollOrders roll;
  service::DrainOrders drain;
  PowerOptions power;
  HistoryOptions history;
  daemon::Settings daemon;
  simulation::Options simulation;

  [[nodiscard]] const std::vector<std::string>& arguments() const { return invocation.arguments; }
};

/// Reads a file of any kind, and checks every key and value. Throws InputError or PolicyError.
[[nodiscard]] config::Config load_config(const std::string& path, const platform::Registry& registry);

/// Reads the configuration file, if any, and puts the flags on top. Warnings go to standard error.
[[nodiscard]] std::unique_ptr<Options> options_of(const Invocation& invocation);

}  // namespace evenkeel::cli
