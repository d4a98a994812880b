#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/power_command.h"
#include "cli/terminal.h"
#include "power/drivers.h"
#include "state/journal.h"

namespace evenkeel::cli {
namespace {

/// The nodes of each pool, as far as they can be known when the platform is down.
std::map<std::string, const power::PoolDrivers*> known_nodes(const Options& options) {
  std::map<std::string, const power::PoolDrivers*> nodes;
  for (const PowerPool& pool : options.pools.pools) {
    const power::PoolDrivers& gear = options.pools.gear.at(pool.name);
    for (const auto& machine : gear.machines) nodes.emplace(machine.first, &gear);
    for (const std::string& name : pool.nodes) {
      if (name.find('*') == std::string::npos) nodes.emplace(name, &gear);
    }
  }
  if (const std::string folder = state_folder(options); state::Journal::exists_in(folder)) {
    for (const PowerChange& change : state::Journal(folder).power_changes()) {
      const auto gear = options.pools.gear.find(change.pool);
      if (gear != options.pools.gear.end()) nodes.emplace(change.node, &gear->second);
    }
  }
  return nodes;
}

}  // namespace

int wake_all(const Options& options) {
  auto nodes = known_nodes(options);
  std::unique_ptr<platform::Platform> platform;
  try {
    Options hurried = options;
    hurried.request_timeout = std::min(options.request_timeout, 10.0);
    hurried.policy.usage.reset();
    hurried.prometheus = {};
    platform = require_platform(hurried, terminal_host());
    for (const Node& node : platform->observe().nodes) {
      if (const PowerPool* pool = pool_of(options.policy.pools, node))
        nodes.emplace(node.name, &options.pools.gear.at(pool->name));
    }
  } catch (const std::runtime_error& error) {
    platform.reset();
    say(fmt::format("Going by the configuration and the journal alone, because {}", error.what()));
  }
  std::map<std::string, std::future<platform::Answer>> asked;
  std::vector<std::string> failed;
  for (const auto& [node, gear] : nodes) {
    // With a cluster that is down, only a packet of our own can wake a node that its API would have.
    power::Driver native = platform ? platform->power_driver(node) : nullptr;
    if (!gear->machine_of(node).mac.empty())
      native = power::wake_on_lan_driver({node, gear->machine_of(node)});
    const power::Driver driver = power::driver_for(node, *gear, native);
    if (driver && driver->can(platform::PowerCommand::kOn)) {
      asked[node] = power::ask(driver, platform::PowerCommand::kOn);
    } else if (gear->remove.empty()) {
      failed.push_back(node + " (no driver can wake it)");
    }
  }
  for (auto& [node, answer] : asked) {
    if (const std::string failure = answer.get().failure; !failure.empty())
      failed.push_back(fmt::format("{} ({})", node, failure));
  }
  if (!failed.empty())
    throw PolicyError(fmt::format("all were told to switch on but {}.", some_of(failed, 20)));
  if (asked.empty())
    throw PolicyError("no node is known. List the pools' nodes by name, under nodes or machines.");
  return done(options, fmt::format("Told {} to switch on. They stay on until evenkeel power reset. One that "
                                   "was closed takes work after evenkeel apply --open NODE.",
                                   count_of(std::ssize(asked), "node")));
}

}  // namespace evenkeel::cli
