#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/setting.h"
#include "io/weekly.h"
#include "model/policy.h"
#include "model/scenario.h"

/// The options that belong to no one platform and no one command, with their tables of settings. Each table
/// stores into the options that it was made for, which must outlive it. Times are in seconds.
namespace evenkeel::config {

/// Where the cluster is read from.
struct SourceOptions {
  /// The configuration file, if any.
  std::string config;
  /// Dumps, folders of dumps, or a snapshot.
  std::vector<std::string> files;
  double request_timeout = 60;
  /// Empty means the XDG state folder.
  std::string state_dir;
  /// Empty means that the environment or the host's name tells.
  std::string own_node;
  /// How far measured usage looks back.
  double window = 3600;
};

/// What a plan aims for, and how hard it is searched for.
struct PlanningOptions {
  /// The policy as it is outside all schedules, and without its power pools.
  Policy policy;
  std::vector<std::pair<std::string, io::Weekly>> maintenance_windows;
  std::optional<std::int64_t> keep_closed;
  Scenario scenario;
  /// The user has set the cooldown, so the daemon's default does not apply.
  bool has_cooldown = false;
  /// The user has set these limits, so they also hold for a plan that was saved under others.
  bool has_max_load = false;
  bool has_max_moves = false;
  /// Zero means the cores available.
  std::size_t threads = 0;
  std::optional<double> time_limit;
};

/// How a plan is carried out. Each limit that is unset is the platform's usual one.
struct ActingOptions {
  bool auto_approve = false;
  bool dry_run = false;
  std::optional<double> settle;
  std::optional<double> move_timeout;
  std::optional<std::int64_t> parallel;
  std::optional<std::int64_t> parallel_per_node;
};

[[nodiscard]] Settings source_settings(SourceOptions& source, PlanningOptions& planning,
                                       ActingOptions& acting);
[[nodiscard]] Settings planning_settings(PlanningOptions& options);
[[nodiscard]] Settings house_settings(PlanningOptions& options);
[[nodiscard]] Settings question_settings(PlanningOptions& options);
[[nodiscard]] Settings acting_settings(ActingOptions& options);

}  // namespace evenkeel::config
