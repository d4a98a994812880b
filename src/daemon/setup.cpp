#include "daemon/setup.h"

#include <utility>

namespace evenkeel::daemon {
namespace {

/// The demo should not keep anyone waiting. Both are in seconds.
constexpr std::int64_t kDemoCooldown = 20;
constexpr double kDemoInterval = 3;

}  // namespace

Setup setup_for(const service::Configuration& configuration, Settings settings, service::Planner planner,
                const platform::Host& host) {
  platform::Request request = configuration.request();
  request.unattended = true;
  request.repeated = !settings.once;
  // The moving average does what several samples would.
  if (request.repeated) request.sampling = platform::Sampling::kOnce;
  if (settings.mode == Mode::kAuto) {
    service::require_may_act(configuration, "--mode auto");
    service::require_may_move(configuration);
  }
  service::Connection connection = service::connect(configuration, request, host);

  const bool is_demo = configuration.chosen->describe().is_simulated;
  config::PlanningOptions planning = configuration.planning;
  if (!planning.has_cooldown) planning.policy.cooldown = is_demo ? kDemoCooldown : kUsualCooldown;
  // A single round cannot see how long an imbalance lasts.
  if (settings.once || is_demo) settings.damping.patience = 0;
  if (is_demo && !settings.interval) settings.interval = kDemoInterval;
  return {std::move(settings), std::move(connection),
          [planning, pools = configuration.pools](std::int64_t time) {
            return service::policy_at(planning, pools, time);
          },
          std::move(planner), configuration.chosen->standby_check(request)};
}

}  // namespace evenkeel::daemon
