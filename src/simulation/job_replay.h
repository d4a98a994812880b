#pragma once

#include <functional>
#include <vector>

#include "model/policy.h"
#include "model/replay.h"

/// Replays a job log under a power pool, to measure the energy saved and the waiting caused.
namespace evenkeel::simulation {

/// The pool as it is at a time in Unix seconds.
using PoolAt = std::function<PowerPool(std::int64_t)>;

/// Runs the jobs under the real planner and executor, in virtual time from `start`, on nodes with `sizes`
/// processors. With no pool, every node stays on. Throws PolicyError if the pool's limits keep a job from
/// ever starting.
[[nodiscard]] Replayed replay_jobs(const std::vector<LoggedJob>& jobs, const std::vector<std::int64_t>& sizes,
                                   const PowerModel& model, const PoolAt& pool_at, bool has_schedules,
                                   std::int64_t start);

}  // namespace evenkeel::simulation
