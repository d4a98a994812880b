#include "simulation/simulate.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <future>
#include <numeric>
#include <set>

#include "formats/job_log.h"
#include "formats/usage_trace.h"
#include "io/os/machine.h"
#include "service/sources/source.h"
#include "simulation/job_replay.h"
#include "simulation/usage_replay.h"

namespace evenkeel::simulation {

namespace {

/// The processors of each node that the replay has.
std::vector<std::int64_t> sizes_for(const Options& options, const service::Configuration& configuration,
                                    const JobLog& log) {
  constexpr std::int64_t kMostNodes = 1'000'000;
  const auto names_a_cluster = [&](const config::Use& use) {
    return !use.traits.source.empty() && (use.is_flag || log.processors == 0);
  };
  std::vector<std::int64_t> sizes;
  if (options.nodes > 0 || std::ranges::none_of(configuration.uses, names_a_cluster)) {
    const std::int64_t nodes = options.nodes > 0 ? options.nodes : log.processors;
    if (nodes < 1 || nodes > kMostNodes) {
      throw PolicyError(
          "--nodes: the log does not say how many there were, so give it, or name the cluster with --slurm, "
          "--gridengine or -f SNAPSHOT.");
    }
    sizes.assign(static_cast<std::size_t>(nodes), 1);
    return sizes;
  }
  const service::Source source(configuration, configuration.request(), {});
  const std::vector<PowerPool>& pools = configuration.pools.pools;
  for (const Node& node : source.cluster().nodes) {
    if (node.capacity[kCpu] >= 1000 && (pools.empty() || pools.front().holds(node)))
      sizes.push_back(node.capacity[kCpu] / 1000);
  }
  if (sizes.empty())
    throw PolicyError("simulate: the pool holds no node of this cluster. Check its nodes and its selector.");
  return sizes;
}

/// Replays the jobs with every node on, and then under each setting, which is a result without its figures.
JobReplay replay_under(std::vector<Replayed> settings, const JobLog& log,
                       const std::vector<std::int64_t>& sizes, const power::Pools& pools,
                       const PowerModel& model) {
  const auto run = [&](const PoolAt& pool_at) {
    const std::int64_t start = log.start + std::llround(log.jobs.front().submitted);
    return replay_jobs(log.jobs, sizes, model, pool_at, !pools.schedules.empty(), start);
  };
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t at = next++; at < settings.size(); at = next++) {
      power::Pools own = pools;
      own.pools.front().idle_time = std::llround(settings[at].idle_timeout);
      own.pools.front().spare_nodes = settings[at].spare_nodes;
      Replayed result = run([&](std::int64_t time) { return own.at(time).front(); });
      result.idle_timeout = settings[at].idle_timeout;
      result.spare_nodes = settings[at].spare_nodes;
      settings[at] = std::move(result);
    }
  };
  JobReplay replay{.nodes = std::ssize(sizes), .jobs = std::ssize(log.jobs), .always_on = run(nullptr)};
  std::vector<std::future<void>> workers(std::min(settings.size(), io::available_cores()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  replay.runs = std::move(settings);
  return replay;
}

/// Tries each setting on the first two thirds of the jobs, and those that none beats in both energy and
/// waiting on the rest.
JobReplay tune(std::vector<double> timeouts, const JobLog& log, const std::vector<std::int64_t>& sizes,
               const power::Pools& pools, const PowerModel& model) {
  constexpr std::size_t kFewestJobs = 30;
  if (log.jobs.size() < kFewestJobs)
    throw PolicyError(
        "--tune: it takes at least 30 jobs to tune on some and judge on the rest. Give a longer log.");
  if (timeouts.empty()) timeouts = {120, 600, 1800, 3600, 7200};
  const std::int64_t nodes = std::ssize(sizes);
  std::vector<Replayed> settings;
  for (const std::int64_t spares : std::set<std::int64_t>{0, (nodes + 49) / 50, (nodes + 11) / 12}) {
    for (const double timeout : timeouts)
      settings.push_back({.idle_timeout = timeout, .spare_nodes = spares});
  }
  const auto split = log.jobs.begin() + std::ssize(log.jobs) * 2 / 3;
  JobReplay earlier = replay_under(
      std::move(settings), {.jobs = {log.jobs.begin(), split}, .start = log.start}, sizes, pools, model);
  std::ranges::stable_sort(earlier.runs, {},
                           [](const Replayed& run) { return std::pair{run.mean_wait, run.kwh}; });
  std::vector<Replayed> best;
  for (const Replayed& run : earlier.runs) {
    if (best.empty() || run.kwh < best.back().kwh) best.push_back(run);
  }
  JobReplay later = replay_under(std::move(best), {.jobs = {split, log.jobs.end()}, .start = log.start},
                                 sizes, pools, model);
  later.tuning.push_back(std::move(earlier));
  return later;
}

}  // namespace

JobReplay simulate_jobs(const Options& options, const service::Configuration& configuration) {
  io::ByteSource source = io::ByteSource::open(options.traces.front());
  JobLog log = formats::read_job_log(source);
  const std::vector<std::int64_t> sizes = sizes_for(options, configuration, log);
  const std::int64_t processors = std::reduce(sizes.begin(), sizes.end());
  const auto left_out =
      std::erase_if(log.jobs, [&](const LoggedJob& job) { return job.processors > processors; });
  if (log.jobs.empty()) throw PolicyError("--nodes: every job of the log needs more. Give more.");

  power::Pools pools = configuration.pools;
  if (pools.pools.size() > 1)
    throw PolicyError("simulate has one pool, and the configuration has several. Give a file with one.");
  if (pools.pools.empty()) pools.pools = {{.name = "all"}};
  PowerPool& pool = pools.pools.front();
  pool.nodes.clear();
  pool.selector.clear();
  pool.power_off = true;
  pool.grows = false;
  std::vector<Replayed> settings;
  for (const double timeout : options.idle_timeouts) settings.push_back({timeout, pool.spare_nodes});
  if (settings.empty()) settings.push_back({static_cast<double>(pool.idle_time), pool.spare_nodes});
  JobReplay replay = options.tunes
                         ? tune(options.idle_timeouts, log, sizes, pools, options.power_model)
                         : replay_under(std::move(settings), log, sizes, pools, options.power_model);
  replay.trace = std::filesystem::path(source.name()).filename().string();
  replay.jobs_left_out = static_cast<std::int64_t>(left_out);
  return replay;
}

UsageReplay simulate_usage(const Options& options, const service::Configuration& configuration,
                           const daemon::Damping& damping) {
  if (options.tunes)
    throw PolicyError("--tune is for a job log, and this is a folder of usage traces. Drop it.");
  UsageModel model = options.usage_model;
  model.nodes = options.nodes;
  if (model.nodes < 2)
    throw PolicyError("--nodes: a usage trace needs two or more to be placed on. Give it.");
  Policy policy = configuration.policy;
  policy.resources = {"cpu"};
  policy.pools.clear();
  if (!configuration.planning.has_cooldown) policy.cooldown = daemon::kUsualCooldown;
  const std::vector<UsageSeries> trace = formats::read_usage_trace(options.traces.front());
  UsageReplay replay = replay_usage(trace, model, policy, damping, options.journal_dir);
  replay.trace = options.traces.front();
  return replay;
}

}  // namespace evenkeel::simulation
