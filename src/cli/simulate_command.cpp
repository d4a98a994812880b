#include <algorithm>
#include <cmath>
#include <filesystem>
#include <future>

#include "cli/commands.h"
#include "cli/output.h"
#include "formats/job_log.h"
#include "formats/json_output.h"
#include "formats/usage_trace.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "report/views.h"
#include "simulation/job_replay.h"
#include "simulation/usage_replay.h"

namespace evenkeel::cli {
namespace {

int simulate_jobs(const Options& options) {
  io::ByteSource source = io::ByteSource::open(options.traces.front());
  JobLog log = formats::read_job_log(source);
  JobReplay replay{std::filesystem::path(source.name()).filename().string(),
                   options.simulated_nodes > 0 ? options.simulated_nodes : log.processors};
  if (replay.nodes < 1 || replay.nodes > 1'000'000)
    throw PolicyError("--nodes: the log does not say how many there were, so give it.");
  replay.jobs_left_out = static_cast<std::int64_t>(
      std::erase_if(log.jobs, [&](const LoggedJob& job) { return job.processors > replay.nodes; }));
  replay.jobs = std::ssize(log.jobs);
  if (log.jobs.empty()) throw PolicyError("--nodes: every job of the log needs more. Give more.");

  Pools pools = options.pools;
  if (pools.pools.size() > 1)
    throw PolicyError("simulate has one pool, and the configuration has several. Give a file with one.");
  if (pools.pools.empty()) pools.pools = {{.name = "all"}};
  PowerPool& pool = pools.pools.front();
  pool.nodes.clear();
  pool.selector.clear();
  pool.power_off = true;
  pool.grows = false;
  const auto run = [&](const simulation::PoolAt& pool_at) {
    const std::int64_t start = log.start + std::llround(log.jobs.front().submitted);
    return simulation::replay_jobs(log.jobs, replay.nodes, options.power_model, pool_at,
                                   !pools.schedules.empty(), start);
  };
  const auto run_with = [&](double timeout) {
    Pools own = pools;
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
  print(options, formats::job_replay_json(replay), report::job_replay_view(replay));
  return 0;
}

int simulate_usage(const Options& options) {
  UsageModel model = options.usage_model;
  model.nodes = options.simulated_nodes;
  if (model.nodes < 2)
    throw PolicyError("--nodes: a usage trace needs two or more to be placed on. Give it.");
  Policy policy = options.policy;
  policy.resources = {"cpu"};
  policy.pools.clear();
  if (!options.daemon.has_cooldown) policy.cooldown = daemon::kUsualCooldown;
  const std::vector<UsageSeries> trace = formats::read_usage_trace(options.traces.front());
  UsageReplay replay =
      simulation::replay_usage(trace, model, policy, options.daemon.damping, options.simulated_journal);
  replay.trace = options.traces.front();
  print(options, formats::usage_replay_json(replay), report::usage_replay_view(replay));
  return 0;
}

}  // namespace

int run_simulate(const Options& options) {
  if (options.traces.empty())
    throw PolicyError("simulate: give a log, as in: evenkeel simulate --trace jobs.swf --nodes 128");
  if (options.traces.size() > 1) throw PolicyError("--trace: give one.");
  return io::is_folder(options.traces.front()) ? simulate_usage(options) : simulate_jobs(options);
}

}  // namespace evenkeel::cli
