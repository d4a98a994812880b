#include "simulation/job_replay.h"

#include <cmath>

#include "platforms/simulated/batch.h"
#include "power/powered.h"
#include "service/round.h"
#include "service/run.h"

namespace evenkeel::simulation {
namespace {

/// How often a pool with schedules is looked at when nothing else happens.
constexpr double kScheduleStep = 900;
constexpr double kWeek = 7 * 86'400;

}  // namespace

Replayed replay_jobs(const std::vector<LoggedJob>& jobs, std::int64_t nodes, const PowerModel& model,
                     const PoolAt& pool_at, bool has_schedules, std::int64_t start) {
  const auto clock = std::make_shared<io::ManualClock>(static_cast<double>(start));
  auto owned = std::make_unique<simulated::Batch>(jobs, nodes, model, *clock);
  simulated::Batch& batch = *owned;
  const platform::Host host;
  Policy policy{.goal = Goal::kMend, .resources = {"cpu"}};
  power::Gear gear;
  if (pool_at) {
    policy.pools = {pool_at(start)};
    gear[policy.pools.front().name] = {.boot_timeout = kWeek, .off_timeout = kWeek};
  }
  power::Powered platform(std::move(owned), {policy.pools, gear, "", "", clock});
  state::Journal journal;
  const auto actuator = platform.acquire();
  execution::InFlight lingering(*actuator, journal, host.say, kWeek);
  const execution::ExecutionContext execution{platform, *actuator, journal, *clock, {}, host.say, &lingering};

  std::optional<double> timer;
  for (double stalled_since = clock->now();;) {
    batch.catch_up();
    lingering.poll(clock->now());
    static_cast<void>(lingering.take_landed());
    batch.catch_up();
    if (batch.is_done()) return batch.result();
    if (pool_at && (batch.has_news() || clock->now() >= timer.value_or(0))) {
      if (has_schedules) policy.pools = {pool_at(std::llround(clock->now()))};
      const Cluster cluster = platform.observe();
      const PlanningContext context(cluster, policy);
      const Plan plan = service::checked_plan(context);
      if (!plan.actions.empty()) {
        // Every step here is taken at once, so the executor's pauses need no time.
        for (service::Run run(execution, context, plan, nullptr); run.advance();) {
        }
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
