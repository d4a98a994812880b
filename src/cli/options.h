#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/pools.h"
#include "daemon/settings.h"
#include "io/weekly.h"
#include "model/new_workload.h"
#include "model/policy.h"
#include "model/replay.h"
#include "model/roll.h"
#include "platforms/kubernetes/settings.h"
#include "platforms/proxmox/settings.h"
#include "usage/prometheus.h"

namespace evenkeel::cli {

enum class Output : std::uint8_t { kText, kJson, kMarkdown, kHtml };

/// A command line, understood. Times are in seconds.
struct Options {
  /// The command's own: a name, or a plan file.
  std::vector<std::string> arguments;

  /// Reads the same command line again, and with it the configuration file.
  std::function<Options()> reload;
  std::string config;

  std::vector<std::string> files;
  bool demo = false;
  bool slurm = false;
  std::string kubeconfig;
  std::string context;
  double request_timeout = 60;
  kubernetes::Settings kubernetes;
  proxmox::Settings proxmox;
  /// Empty means the XDG state folder.
  std::string state_dir;

  std::int64_t samples = 3;
  double sample_interval = 15;
  usage::PrometheusSettings prometheus;

  /// As of when the options were read, and as it is outside all schedules.
  Policy policy;
  Policy unscheduled;
  std::vector<std::pair<std::string, io::Weekly>> maintenance_windows;
  std::string own_node;
  Pools pools;
  std::optional<std::int64_t> keep_closed;
  /// The flags given that a saved plan has already decided.
  std::vector<std::string> goal_flags;
  /// Zero means the cores available.
  std::size_t threads = 0;
  std::optional<double> time_limit;

  bool auto_approve = false;
  bool dry_run = false;
  /// Each of these four is the platform's usual one if unset.
  std::optional<double> settle;
  std::optional<double> move_timeout;
  std::optional<std::int64_t> parallel;
  std::optional<std::int64_t> parallel_per_node;

  std::optional<NewWorkload> new_workload;
  RollOrders roll;
  daemon::Settings daemon;
  /// The platform will be observed again and again.
  bool unattended = false;

  bool all = false;
  std::int64_t reserved_nodes = 0;
  double reserved_for = 0;
  bool wait = false;
  bool energy = false;
  std::optional<double> price;

  std::vector<std::string> traces;
  std::int64_t simulated_nodes = 0;
  std::vector<double> idle_timeouts;
  PowerModel power_model;
  UsageModel usage_model;
  std::string simulated_journal;

  Output output = Output::kText;
  std::string out;
  bool detailed_exit_code = false;
  bool anonymize = false;
  std::int64_t last = 50;
};

/// The policy with what its schedules say about this time, in Unix seconds.
[[nodiscard]] Policy policy_at(const Options& options, std::int64_t time);

/// The whole program.
int run(int argc, const char* const* argv);

}  // namespace evenkeel::cli
