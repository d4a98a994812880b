#include "service/configuration.h"

#include <algorithm>
#include <utility>

#include "io/os/files.h"
#include "io/os/inputs.h"
#include "io/os/machine.h"
#include "service/platform_choice.h"
#include "state/journal.h"

namespace evenkeel::service {
namespace {

/// Empty if the environment names no home.
std::string default_state_folder() {
  if (const std::string state = io::environment_variable("XDG_STATE_HOME"); state.starts_with('/'))
    return state + "/evenkeel";
  const std::string home = io::environment_variable("HOME");
  // Root must share the packaged service's lock, closures and pause.
  if (const std::string shared = "/var/lib/evenkeel"; home == "/root" && io::is_folder(shared)) return shared;
  return home.empty() ? "" : home + "/.local/state/evenkeel";
}

}  // namespace

void Configuration::assemble(std::vector<config::Settings> tables) {
  catalogue.sections = {power::pools_section(pools)};
  for (const auto& module : modules) {
    const std::string_view name = module->describe().name;
    config::Catalogue own = module->catalogue();
    for (config::Setting& setting : own.settings) setting.platform = name;
    for (config::Section& section : own.sections) section.platform = name;
    tables.push_back(std::move(own.settings));
    std::ranges::move(own.sections, std::back_inserter(catalogue.sections));
    std::ranges::move(own.importers, std::back_inserter(catalogue.importers));
  }
  catalogue.settings = config::joined(tables);
}

std::vector<std::string> Configuration::apply(const config::Config& file, const config::Line& line) {
  planning.policy.house.rules = file.rules;
  config::Applied applied = config::apply(file, line, catalogue);
  uses = std::move(applied.uses);
  // A command that cannot name a cluster works on a made-up one, if on any.
  const bool names_a_cluster = std::ranges::count(line.topics, config::Topic::kLive) > 0;
  if (!names_a_cluster) std::erase_if(uses, [](const config::Use& use) { return !use.is_flag; });
  chosen = names_a_cluster ? choose_platform(*this) : &simulated_platform(modules);
  if (chosen != nullptr) {
    std::ranges::move(require_support(*this, uses, {chosen}), std::back_inserter(applied.warnings));
    if (chosen->describe().is_simulated) pools.drop_drivers();
  }
  policy = policy_at(planning, pools, io::unix_seconds());
  return std::move(applied.warnings);
}

platform::Request Configuration::request() const {
  std::string own_node = source.own_node.empty() ? io::environment_variable("NODE_NAME") : source.own_node;
  if (own_node.empty()) own_node = io::host_name();
  return {.policy = policy,
          .timeout = source.request_timeout,
          .window = source.window,
          .settle = acting.settle,
          .own_node = std::move(own_node)};
}

std::string state_folder_from(const std::string& state_dir) {
  std::string folder = state_dir.empty() ? default_state_folder() : state_dir;
  if (folder.empty())
    throw PolicyError("neither HOME nor XDG_STATE_HOME is set, so give --state-dir for the journal.");
  return folder;
}

bool Configuration::is_input(const std::string& path) const {
  std::vector<std::string> named{
      state::Journal::path_in(source.state_dir.empty() ? default_state_folder() : source.state_dir)};
  for (const config::Use& use : uses) {
    const bool is_output = use.topic == config::Topic::kPlanFile || use.topic == config::Topic::kSnapshotFile;
    if (!is_output) named.insert(named.end(), use.paths.begin(), use.paths.end());
  }
  for (const auto& [pool, drivers] : pools.drivers) {
    named.insert(named.end(), {drivers.machine.password_file, drivers.machine.authority_file});
    for (const auto& [node, machine] : drivers.machines)
      named.insert(named.end(), {machine.password_file, machine.authority_file});
  }
  return io::was_read(path) ||
         std::ranges::any_of(named, [&](const std::string& input) { return io::same_file(input, path); });
}

Policy policy_at(const config::PlanningOptions& planning, const power::Pools& pools, std::int64_t time) {
  Policy policy = planning.policy;
  for (const auto& [node, window] : planning.maintenance_windows) {
    if (window.contains(time)) policy.house.maintenance.push_back(node);
  }
  policy.pools = pools.at(time);
  if (planning.keep_closed && policy.pools.empty()) policy.pools = {{.name = "all"}};
  for (PowerPool& pool : policy.pools) pool.keep_closed = planning.keep_closed.value_or(pool.keep_closed);
  return policy;
}

}  // namespace evenkeel::service
