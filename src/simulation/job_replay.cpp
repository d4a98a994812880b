#include "simulation/job_replay.h"

#include <cmath>

#include "planner/planner.h"
#include "platforms/simulated/batch.h"
#include "power/powered.h"
#include "service/execution.h"

namespace evenkeel::simulation {
namespace {

/// How often a pool with schedules is looked at when nothing else happens.
constexpr double kScheduleStep = 900;
constexpr double kWeek = 7 * 86'400;

}  // namespace

Replayed replay_jobs(const std::vector<LoggedJob>& jobs, const std::vector<std::int64_t>& sizes,
                     const PowerModel& model, const PoolAt& pool_at, bool has_schedules, std::int64_t start) {
  const auto clock = std::make_shared<io::ManualClock>(static_cast<double>(start));
  auto owned = std::make_unique<simulated::Batch>(jobs, sizes, model, *clock);
  simulated::Batch& batch = *owned;
  Policy policy{.goal = Goal::kMend, .resources = {"cpu"}};
  power::DriversByPool drivers;
  if (pool_at) {
    policy.pools = {pool_at(start)};
    drivers[policy.pools.front().name] = {.boot_timeout = kWeek, .off_timeout = kWeek};
  }
  service::Connection connection{
      std::make_unique<power::Powered>(std::move(owned),
                                       power::Powered::Setup{policy.pools, drivers, "", "", clock}),
      {.clock = clock}};
  service::Execution execution(connection, true);
  execution::InFlight& lingering = execution.lingering();
  // Every step here is taken at once, so the executor's pauses need none of the log's time.
  io::ManualClock pause_clock;

  std::optional<double> timer;
  for (double stalled_since = clock->now();;) {
    batch.catch_up();
    lingering.poll(clock->now());
    static_cast<void>(lingering.take_landed());
    batch.catch_up();
    if (batch.is_done()) return batch.result();
    if (pool_at && (batch.has_news() || clock->now() >= timer.value_or(0))) {
      if (has_schedules) policy.pools = {pool_at(std::llround(clock->now()))};
      service::Proposal proposal{connection.platform->observe(), policy};
      // Executing it runs the checker.
      const Plan& plan = proposal.plan = planner::make_plan(proposal.context(), {});
      if (!plan.actions.empty()) {
        static_cast<void>(execution.execute(proposal, approval_of(proposal, service::Approver::kAutoMode),
                                            {.pause_clock = &pause_clock}));
        batch.catch_up();
      }
      timer = clock->now() + std::min(has_schedules ? kScheduleStep : kWeek,
                                      static_cast<double>(plan.next_change.value_or(PowerPool::kNoLimit)));
    }
    const auto event = batch.next_event();
    if (event) stalled_since = clock->now();
    if (!event && clock->now() - stalled_since > kWeek) {
      throw PolicyError(
          "a job can never start, since it needs more nodes than the pool may have open. Raise its max.");
    }
    clock->sleep(std::max(0.0, std::min(event.value_or(HUGE_VAL), timer.value_or(HUGE_VAL)) - clock->now()));
  }
}

}  // namespace evenkeel::simulation
