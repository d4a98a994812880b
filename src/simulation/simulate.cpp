#include "simulation/simulate.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <future>
#include <numeric>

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

}  // namespace

JobReplay simulate_jobs(const Options& options, const service::Configuration& configuration) {
  io::ByteSource source = io::ByteSource::open(options.traces.front());
  JobLog log = formats::read_job_log(source);
  const std::vector<std::int64_t> sizes = sizes_for(options, configuration, log);
  const std::int64_t processors = std::reduce(sizes.begin(), sizes.end());
  JobReplay replay{std::filesystem::path(source.name()).filename().string(), std::ssize(sizes)};
  replay.jobs_left_out = static_cast<std::int64_t>(
      std::erase_if(log.jobs, [&](const LoggedJob& job) { return job.processors > processors; }));
  replay.jobs = std::ssize(log.jobs);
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
  const auto run = [&](const PoolAt& pool_at) {
    const std::int64_t start = log.start + std::llround(log.jobs.front().submitted);
    return replay_jobs(log.jobs, sizes, options.power_model, pool_at, !pools.schedules.empty(), start);
  };
  const auto run_with = [&](double timeout) {
    power::Pools own = pools;
    own.pools.front().idle_time = std::llround(timeout);
    Replayed result = run([&](std::int64_t time) { return own.at(time).front(); });
    result.idle_timeout = timeout;
    return result;
  };
  replay.always_on = run(nullptr);
  const std::vector<double> timeouts = options.idle_timeouts.empty()
                                           ? std::vector{static_cast<double>(pool.idle_time)}
                                           : options.idle_timeouts;
  for (std::size_t first = 0; first < timeouts.size(); first += io::available_cores()) {
    std::vector<std::future<Replayed>> running;
    for (std::size_t at = first; at < std::min(timeouts.size(), first + io::available_cores()); ++at) {
      running.push_back(std::async(std::launch::async, run_with, timeouts[at]));
    }
    for (auto& result : running) replay.runs.push_back(result.get());
  }
  return replay;
}

UsageReplay simulate_usage(const Options& options, const service::Configuration& configuration,
                           const daemon::Damping& damping) {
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
