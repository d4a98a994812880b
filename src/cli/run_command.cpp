#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/descheduling.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/stage.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "daemon/loop.h"
#include "io/os/machine.h"
#include "io/time.h"
#include "platforms/kubernetes/act/webhook.h"
#include "platforms/proxmox/api.h"
#include "platforms/proxmox/decode.h"

namespace evenkeel::cli {
namespace {

std::function<std::string()> ha_master_veto(const Options& options) {
  const Policy& policy = options.policy;
  if (options.proxmox.hosts.empty()) throw PolicyError("--only-on-ha-master is for Proxmox VE. Drop it.");
  if (!policy.drain.empty() || !policy.pools.empty()) {
    throw PolicyError(
        "--only-on-ha-master cannot go with --drain or power pools, since the next master would not know "
        "which nodes "
        "this one has closed. Use --maintenance, or run one copy.");
  }
  const auto api = std::make_shared<proxmox::Api>(proxmox_access(options), options.request_timeout);
  return [api, own = own_node(options)] {
    proxmox::HaRecords ha;
    api->get("/cluster/ha/status/current", [&](io::Json rows) { proxmox::decode_ha_status(rows, ha); });
    return !ha.master.empty() && is_host(ha.master, own)
               ? ""
               : fmt::format("This node, {}, is not the HA master.", own);
  };
}

daemon::Setup setup_of(const std::shared_ptr<Options>& options, const platform::Host& host) {
  daemon::Settings& settings = options->daemon;
  options->unattended = true;
  if (settings.mode == daemon::Mode::kAuto) require_no_dry_run(*options, "--mode auto");
  if (settings.mode == daemon::Mode::kAuto) require_known_filters(options->kubernetes.descheduling);
  // The moving average does what several samples would.
  if (!settings.once) options->samples = 1;
  if (!settings.has_cooldown) options->unscheduled.cooldown = options->demo ? 20 : daemon::kUsualCooldown;
  // A single round cannot see how long an imbalance lasts, and the demo should not keep anyone waiting.
  if (settings.once || options->demo) settings.damping.patience = 0;
  if (options->demo && !settings.interval) settings.interval = 3;
  daemon::Setup setup{settings, require_platform(*options, host)};
  setup.pace = pace_for(*options, setup.platform->usual_pace());
  setup.state_folder = options->demo ? options->state_dir : state_folder(*options);
  setup.policy_at = [options](std::int64_t time) { return policy_at(*options, time); };
  setup.planner = [options](const PlanningContext& context) { return planner_for(*options)(context); };
  if (settings.only_on_ha_master) setup.veto = ha_master_veto(*options);
  return setup;
}

int set_pause(const Options& options, const std::string& note, const std::string& message) {
  require_platform(options, terminal_host())
      ->state_store()
      .post(daemon::kPause, {{std::string(daemon::kPause), note}});
  const bool is_local = options.slurm || !options.proxmox.hosts.empty();
  const std::string whole = is_local ? fmt::format("{} This holds for those whose state folder is {}.",
                                                   message, state_folder(options))
                                     : message;
  return done(options, whole);
}

}  // namespace

int run_daemon(const Options& options) {
  std::optional<kubernetes::GateWebhook> webhook;
  if (const daemon::Settings& own = options.daemon; !own.gate_webhook.empty()) {
    if (options.demo || options.slurm || !options.proxmox.hosts.empty())
      throw PolicyError("--gate-webhook is for Kubernetes. Drop it.");
    webhook.emplace(kubernetes_access(options), own.gate_webhook,
                    [log = daemon::Log{own.log_level, own.logs_json}](const std::string& line) {
                      log(daemon::Level::kError, line);
                    });
  }
  bool first = true;
  return daemon::run_loop([&](const platform::Host& host) {
    return setup_of(std::make_shared<Options>(std::exchange(first, false) ? options : options.reload()),
                    host);
  });
}

int run_pause(const Options& options) {
  return set_pause(options,
                   fmt::format("Paused at {} from {}.", io::utc_time(io::unix_seconds()), io::host_name()),
                   "Paused. A daemon winds up what it is doing, and starts nothing until evenkeel resume.");
}

int run_resume(const Options& options) {
  return set_pause(options, "", "Resumed. A daemon acts again from its next round.");
}

}  // namespace evenkeel::cli
