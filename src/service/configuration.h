#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/loading.h"
#include "config/options.h"
#include "platform/module.h"
#include "power/pools.h"

/// The options that every command shares, and the platforms' modules with theirs. The command line and the
/// daemon both fill a Configuration, and the rest of service/ works from it.
namespace evenkeel::service {

/// Its catalogue points into it, so it is neither copied nor moved.
struct Configuration {
  explicit Configuration(const platform::Registry& registry) : modules(registry()) {}
  Configuration(const Configuration&) = delete;
  Configuration& operator=(const Configuration&) = delete;
  ~Configuration() = default;

  /// Makes the catalogue from these tables, the section `pools`, and what the modules supply.
  void assemble(std::vector<config::Settings> tables);
  /// Stores a file and a command line, and chooses the platform. Returns warnings. Throws PolicyError.
  [[nodiscard]] std::vector<std::string> apply(const config::Config& file, const config::Line& line);

  /// What the options ask of the cluster. A command may adjust it.
  [[nodiscard]] platform::Request request() const;
  /// Whether writing to `path` would replace a file of the state folder, or one that was read or that a
  /// setting names.
  [[nodiscard]] bool is_input(const std::string& path) const;

  config::SourceOptions source;
  config::PlanningOptions planning;
  config::ActingOptions acting;
  power::Pools pools;
  platform::Modules modules;
  config::Catalogue catalogue;

  /// The rest is set by apply().
  std::vector<config::Use> uses;
  /// As in config::Applied.
  std::vector<std::pair<std::string, config::Topic>> left_empty;
  std::vector<std::string> named_paths;
  /// The module of the live or simulated cluster. Null if the options name dumps.
  const platform::PlatformModule* chosen = nullptr;
  /// The policy as of when the options were read.
  Policy policy;
};

/// Returns `state_dir`, or the default folder of the journal if that is empty. Throws PolicyError if the
/// environment names none.
[[nodiscard]] std::string state_folder_from(const std::string& state_dir);

/// The policy with what its schedules say about this time, in Unix seconds.
[[nodiscard]] Policy policy_at(const config::PlanningOptions& planning, const power::Pools& pools,
                               std::int64_t time);

}  // namespace evenkeel::service
