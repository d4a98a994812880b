#include "service/sources/connection.h"

#include <fmt/core.h>

#include <utility>

#include "power/powered.h"
#include "service/sources/dumps.h"
#include "service/sources/platform_choice.h"

namespace evenkeel::service {
namespace {

[[noreturn]] void refuse_dry_run(std::string_view command, const std::string& file) {
  throw PolicyError(
      fmt::format("{} would act, but {} asks for a dry run. Remove dry-run there, or in a proxlb.yaml set "
                  "balancing.enable.",
                  command, file));
}

platform::Pace pace_for(const config::ActingOptions& options, platform::Platform& platform) {
  const platform::Pace usual =
      platform.mover() == nullptr ? platform::Pace{} : platform.mover()->usual_pace();
  return {options.settle.value_or(usual.settle), options.move_timeout.value_or(usual.step_timeout),
          options.parallel.value_or(usual.parallel),
          options.parallel_per_node.value_or(usual.parallel_per_node)};
}

std::string objection_to_moving(const Configuration& configuration) {
  if (!configuration.left_empty.empty()) return configuration.left_empty.front().first;
  return configuration.chosen == nullptr ? "" : configuration.chosen->objection_to_moving();
}

}  // namespace

state::Journal& Connection::journal() {
  if (!open_journal) open_journal = std::make_unique<state::Journal>(environment.state_folder());
  return *open_journal;
}

void Connection::require_may_act(std::string_view command) const {
  if (dry_run_file) refuse_dry_run(command, *dry_run_file);
}

void Connection::require_may_move() const {
  if (!objection_to_moving.empty()) throw PolicyError(objection_to_moving);
}

void require_may_act(const Configuration& configuration, std::string_view command) {
  require_named_cluster(configuration);
  if (configuration.acting.dry_run) refuse_dry_run(command, configuration.source.config);
}

void require_may_move(const Configuration& configuration) {
  if (const std::string objection = objection_to_moving(configuration); !objection.empty())
    throw PolicyError(objection);
}

void require_named_cluster(const Configuration& configuration) {
  for (const auto& [message, topic] : configuration.left_empty) {
    if (topic == config::Topic::kLive || topic == config::Topic::kDump) throw PolicyError(message);
  }
}

platform::Environment environment_for(const Configuration& configuration, const platform::Request& request,
                                      platform::Host host) {
  platform::Environment environment{std::move(host), std::make_shared<io::SystemClock>()};
  if (configuration.chosen == nullptr || !configuration.chosen->describe().is_simulated) {
    environment.commands = io::system_commands();
    environment.sends_notices = true;
    environment.state_folder = [folder = configuration.source.state_dir] {
      return state_folder_from(folder);
    };
    return environment;
  }
  // Nobody should wait for made-up moves, unless the daemon's page is showing them.
  if (!request.unattended) environment.clock = std::make_shared<io::ManualClock>(environment.clock->now());
  environment.commands =
      io::skipped_commands([say = environment.host.say, said = false](const io::Program&) mutable {
        if (!std::exchange(said, true)) say("The demo runs no command, and takes each one as successful.");
      });
  environment.state_folder = [folder = configuration.source.state_dir] { return folder; };
  return environment;
}

Connection connect(const Configuration& configuration, const platform::Request& request,
                   platform::Host host) {
  const platform::PlatformModule* module = configuration.chosen;
  if (module == nullptr)
    throw PolicyError("-f: this command needs a live cluster, not a dump. Drop -f, or try it with --demo.");
  Connection connection{.environment = environment_for(configuration, request, std::move(host)),
                        .objection_to_moving = objection_to_moving(configuration)};
  if (configuration.acting.dry_run) connection.dry_run_file = configuration.source.config;
  try {
    connection.platform = module->connect(request, connection.environment);
  } catch (const platform::NoCluster& cause) {
    throw PolicyError(fmt::format("no cluster was given, and {}. {} {}", cause.what(),
                                  how_to_name_a_cluster(configuration), how_to_save(configuration.modules)));
  }
  if (const power::Pools& pools = configuration.pools; !pools.pools.empty()) {
    connection.platform = std::make_unique<power::Powered>(
        std::move(connection.platform),
        power::Powered::Setup{pools.pools, pools.drivers, request.own_node,
                              connection.environment.state_folder(), connection.environment.clock});
  }
  connection.pace = pace_for(configuration.acting, *connection.platform);
  return connection;
}

}  // namespace evenkeel::service
