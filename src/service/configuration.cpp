#include "service/configuration.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "io/os/files.h"
#include "io/os/inputs.h"
#include "io/os/machine.h"
#include "power/clues.h"
#include "service/sources/platform_choice.h"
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

bool measures(const platform::PlatformModule& module) {
  const platform::Description platform = module.describe();
  return !platform.is_simulated && std::ranges::count(platform.features, config::Feature::kMeasuredUsage) > 0;
}

void add_files_of(const power::Machine& machine, std::vector<std::string>& paths) {
  paths.insert(paths.end(), {machine.password_file, machine.authority_file, machine.agent});
  for (const power::Command* command : {&machine.start, &machine.shut_down, &machine.cut, &machine.status})
    paths.insert(paths.end(), command->begin(), command->end());
}

/// Any word of a command may be a script.
std::vector<std::string> files_of(const power::Pools& pools) {
  std::vector<std::string> paths;
  for (const auto& [pool, drivers] : pools.drivers) {
    add_files_of(drivers.machine, paths);
    for (const auto& [node, machine] : drivers.machines) add_files_of(machine, paths);
    for (const auto& [hook, command] : drivers.hooks)
      paths.insert(paths.end(), command.begin(), command.end());
    paths.insert(paths.end(), drivers.grow.begin(), drivers.grow.end());
    paths.insert(paths.end(), drivers.remove.begin(), drivers.remove.end());
  }
  return paths;
}

/// The journal with SQLite's files beside it, and the locks.
bool is_state_file(const std::filesystem::path& path, const std::string& folder) {
  const std::string journal = std::filesystem::path(state::Journal::path_in(folder)).filename();
  return io::same_file(state::Journal::path_in(folder), path) ||
         ((path.filename().string().starts_with(journal) || path.extension() == ".lock") &&
          io::same_file(path.parent_path() / ".", folder));
}

}  // namespace

void Configuration::assemble(std::vector<config::Settings> tables) {
  catalogue.sections = {power::pools_section(pools)};
  catalogue.importers = {power::clues_importer()};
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
  left_empty = std::move(applied.left_empty);
  named_paths = std::move(applied.paths);
  std::ranges::move(files_of(pools), std::back_inserter(named_paths));
  std::vector<std::string> warnings;
  for (const auto& key : left_empty) warnings.push_back(key.first);
  const auto takes = [&](config::Topic topic) { return std::ranges::count(line.topics, topic) > 0; };
  // A command that cannot name a cluster works on a made-up one, if on any.
  if (!takes(config::Topic::kLive)) std::erase_if(uses, [](const config::Use& use) { return !use.is_flag; });
  chosen = takes(config::Topic::kLive) ? choose_platform(*this) : &simulated_platform(modules);
  // The commands that pause, recover and switch nodes must work whatever the file says about measuring.
  if (!takes(config::Topic::kReportOutput) && !takes(config::Topic::kMoving) &&
      !takes(config::Topic::kPlace)) {
    for (config::Use& use : uses)
      use.traits.essential = use.traits.essential && use.topic != config::Topic::kUsage;
    if (chosen != nullptr && !measures(*chosen)) planning.policy.usage.reset();
  }
  if (chosen != nullptr)
    std::ranges::move(require_support(*this, uses, {chosen}), std::back_inserter(warnings));
  if (chosen != nullptr && chosen->describe().is_simulated) {
    pools.drop_drivers();
    // The folder in a real cluster's file holds that cluster's journal, in which made-up actions do not
    // belong.
    const auto is_own_folder = [](const config::Use& use) {
      return use.topic == config::Topic::kState && use.for_other_source;
    };
    if (std::ranges::any_of(uses, is_own_folder)) source.state_dir.clear();
  }
  policy = policy_at(planning, pools, io::unix_seconds());
  return warnings;
}

platform::Request Configuration::request() const {
  std::string own_node = source.own_node.empty() ? io::environment_variable("NODE_NAME") : source.own_node;
  if (own_node.empty()) own_node = io::host_name();
  return {.policy = policy,
          .manifests = {.added = planning.scenario.add_work},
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
  const auto is_replaced = [&](const std::string& named) {
    return io::same_file(named, path) || is_state_file(path, named);
  };
  return io::was_read(path) || is_state_file(path, default_state_folder()) ||
         std::ranges::any_of(named_paths, is_replaced);
}

Policy policy_at(const config::PlanningOptions& planning, const power::Pools& pools, std::int64_t time) {
  Policy policy = planning.policy;
  for (const auto& [node, window] : planning.maintenance_windows) {
    if (window.contains(time)) policy.house.maintenance.push_back(node);
  }
  policy.pools = pools.at(time);
  if (planning.keep_closed && policy.pools.empty()) policy.pools = {{.name = "all"}};
  for (PowerPool& pool : policy.pools) pool.keep_closed = planning.keep_closed.value_or(pool.keep_closed);
  for (const PowerPool& pool : policy.pools) {
    if (pool.price) policy.house.prices.nodes.push_back({pool.nodes, pool.selector, *pool.price});
  }
  return policy;
}

}  // namespace evenkeel::service
