#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// What a simulation takes and gives: job logs, usage traces, and the results of replaying them. Times are in
/// seconds.
namespace evenkeel {

struct LoggedJob {
  double submitted = 0;
  double seconds = 0;
  /// What the scheduler expects, which is never less.
  double estimate = 0;
  std::int64_t processors = 0;
};

struct JobLog {
  /// The jobs are in order of submission.
  std::vector<LoggedJob> jobs;
  /// The size of the machine, or zero if the log does not say.
  std::int64_t processors = 0;
  /// The Unix time of its second zero. By default, a Monday's midnight.
  std::int64_t start = 1'767'571'200;
};

/// The defaults are those that Dutot et al. measured ("Towards Energy Budget Control in HPC", 2017).
struct PowerModel {
  double busy_watts = 190.74;
  double idle_watts = 95;
  double off_watts = 9.75;
  double boot_watts = 125.17;
  double shutdown_watts = 101;
  double boot_seconds = 151.52;
  double shutdown_seconds = 6.1;
};

struct Replayed {
  double idle_timeout = 0;
  std::int64_t spare_nodes = 0;
  double kwh = 0;
  double mean_wait = 0;
  std::int64_t boots = 0;
  double seconds = 0;
  /// The mean number of nodes that were not off, in each hour.
  std::vector<double> nodes_on;
};

struct JobReplay {
  std::string trace;
  std::int64_t nodes = 0;
  std::int64_t jobs = 0;
  /// These jobs ask for more nodes than there are.
  std::int64_t jobs_left_out = 0;
  Replayed always_on;
  std::vector<Replayed> runs;
  /// After tuning, this holds the replay of the earlier jobs, with every setting that was tried. The rest is
  /// then about the later jobs alone, and the settings that no other beat on the earlier ones.
  std::vector<JobReplay> tuning;

  [[nodiscard]] double saved_percent(const Replayed& run) const {
    return 100 * (1 - run.kwh / always_on.kwh);
  }
  [[nodiscard]] double added_wait(const Replayed& run) const { return run.mean_wait - always_on.mean_wait; }
};

/// One workload's CPU use, in percent of a core.
struct UsageSeries {
  std::string name;
  std::vector<double> percent;
};

struct UsageModel {
  std::int64_t nodes = 0;
  /// The nodes are sized for this mean load, in millionths.
  std::int64_t mean_load = 700'000;
  double sample_seconds = 300;
  /// The trace repeats until these have passed. Zero runs it once.
  double days = 0;
};

struct UsageReplay {
  static constexpr std::int64_t kHot = 900'000;

  struct Course {
    /// The minutes above kHot, summed over the nodes.
    double hot_minutes = 0;
    /// The spread is in points.
    double mean_spread = 0;
  };

  std::string trace;
  std::int64_t nodes = 0;
  /// The size of each node, in percent of a core.
  double node_percent = 0;
  std::int64_t samples = 0;
  /// Each workload's first node.
  std::vector<std::int64_t> start;
  Course left_alone;
  Course balanced;
  std::int64_t moves = 0;
};

}  // namespace evenkeel
