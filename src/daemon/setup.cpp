#include "daemon/setup.h"

#include <fmt/core.h>

#include <utility>

namespace evenkeel::daemon {
namespace {

/// The demo should not keep anyone waiting. Both are in seconds.
constexpr std::int64_t kDemoCooldown = 20;
constexpr double kDemoInterval = 3;

std::function<Policy(std::int64_t)> schedule_of(const config::PlanningOptions& planning,
                                                const power::Pools& pools) {
  return [planning, pools](std::int64_t time) { return service::policy_at(planning, pools, time); };
}

/// A dump has no past and no future, so nothing is damped, and its plan is that of `evenkeel plan`.
Setup setup_for_dumps(const service::Configuration& configuration, Settings settings,
                      service::Planner planner, const platform::Host& host) {
  constexpr double kDay = 86'400;
  if (settings.mode != Mode::kObserve)
    throw PolicyError(fmt::format(
        "--mode {}: a dump can only be shown. Drop that flag, or name a live cluster in place of -f.",
        name_of(settings.mode)));
  settings.damping = {
      .smoothing = 1, .gap = 0, .patience = 0, .moves_per_hour = configuration.policy.max_moves};
  settings.interval = settings.interval.value_or(kDay);
  return {.settings = std::move(settings),
          .connection = service::connect_to_dumps(configuration, host),
          .policy_at = schedule_of(configuration.planning, configuration.pools),
          .planner = std::move(planner),
          .origin = Origin::kDump};
}

}  // namespace

Setup setup_for(const service::Configuration& configuration, Settings settings, service::Planner planner,
                const platform::Host& host) {
  if (configuration.chosen == nullptr)
    return setup_for_dumps(configuration, std::move(settings), std::move(planner), host);
  platform::Request request = configuration.request();
  request.unattended = true;
  request.repeated = !settings.once;
  // The moving average does what several samples would.
  if (request.repeated) request.sampling = platform::Sampling::kOnce;
  if (settings.mode != Mode::kObserve) {
    service::require_may_act(configuration, fmt::format("--mode {}", name_of(settings.mode)));
    service::require_may_move(configuration);
  }
  service::Connection connection = service::connect(configuration, request, host);

  const bool is_demo = configuration.chosen->describe().is_simulated;
  config::PlanningOptions planning = configuration.planning;
  if (!planning.has_cooldown) planning.policy.cooldown = is_demo ? kDemoCooldown : kUsualCooldown;
  // A single round cannot see how long an imbalance lasts.
  if (settings.once || is_demo) settings.damping.patience = 0;
  if (is_demo && !settings.interval) settings.interval = kDemoInterval;
  const bool is_guarded = connection.dry_run_file || !connection.objection_to_moving.empty();
  if (is_demo && !settings.has_mode && !settings.once && !is_guarded) settings.mode = Mode::kApprove;
  return {std::move(settings),
          std::move(connection),
          schedule_of(planning, configuration.pools),
          std::move(planner),
          configuration.chosen->standby_check(request),
          is_demo ? Origin::kDemo : Origin::kLive,
          request.repeated};
}

}  // namespace evenkeel::daemon
