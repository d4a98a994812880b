#include "cli/configuration.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/descheduling.h"
#include "cli/terminal.h"
#include "io/os/files.h"
#include "io/os/machine.h"

namespace evenkeel::cli {
namespace {

constexpr auto kSources = spelt("file", "demo", "kubeconfig", "context", "proxmox", "slurm");

/// Empty for a setting that names none. A context is one of a kubeconfig's, so neither replaces the other.
std::string source_of(const Setting& setting) {
  if (std::ranges::count(kSources, setting.name()) == 0) return {};
  return setting.name() == "context" ? "kubeconfig" : setting.name();
}

std::vector<const Setting*> settings_called(const formats::Config::Setting& entry) {
  std::vector<const Setting*> found;
  std::vector<std::string> keys{"rules", "pools", "descheduling"};
  for (const Setting* setting : all_settings()) {
    if (setting->topic == Topic::kConfig) continue;
    keys.push_back(setting->name());
    if (keys.back() == entry.key) found.push_back(setting);
  }
  if (found.empty()) SettingValue{entry.place}.fail(formats::unknown_key(entry.key, keys));
  return found;
}

void anchor_paths(formats::Config::Setting& entry, const std::string& config_path) {
  for (std::string& text : entry.texts) {
    if (text != "-") text = io::path_named_in(config_path, text);
  }
}

void apply_config(const formats::Config& config, const Line& line, Options& options) {
  std::set<std::string> sources;
  for (const auto& flag : line.flags) sources.insert(source_of(*flag.first));
  sources.erase("");
  options.policy.house.rules = config.rules;
  options.pools = read_pools(config.pools);
  options.kubernetes.descheduling = read_descheduling(config.descheduling);
  for (const formats::Config::Setting& entry : config.settings) {
    const std::vector<const Setting*> namesakes = settings_called(entry);
    for (const Setting* setting : namesakes) {
      // Whichever command reads the file must know that it asks for a dry run.
      const bool taken = setting->topic == Topic::kSecret || entry.key == "dry-run" ||
                         std::ranges::count(line.topics, setting->topic) > 0;
      const std::string source = source_of(*setting);
      const bool beaten =
          std::ranges::count(line.flags, setting, &decltype(line.flags)::value_type::first) > 0 ||
          (!source.empty() && !sources.empty() && !sources.contains(source));
      if (!taken || beaten) continue;
      try {
        setting->store(options, {entry.place, entry.texts});
      } catch (const PolicyError&) {
        // The first of that name has accepted it, so it is meant for that one's commands.
        if (setting == namesakes.front()) throw;
      }
    }
  }
}

}  // namespace

formats::Config load_config(const std::string& path) {
  formats::Config config = formats::read_config(path, io::read_file(path));
  for (formats::Config::Setting& entry : config.settings) {
    const Setting& setting = *settings_called(entry).front();
    const SettingValue given{entry.place, entry.texts};
    if (entry.is_list && setting.shape != Shape::kList) given.fail("give a single value, not a list");
    entry.secret = setting.topic == Topic::kSecret;
    if (entry.texts.empty() && !entry.is_list) continue;
    Options scratch;
    setting.store(scratch, given);
    if (setting.takes == "FILE" || setting.takes == "DIR") anchor_paths(entry, path);
  }
  static_cast<void>(read_pools(config.pools));
  static_cast<void>(read_descheduling(config.descheduling));
  // A key with no value leaves its default.
  std::erase_if(config.settings, [](const auto& entry) { return entry.texts.empty() && !entry.is_list; });
  return config;
}

Policy policy_at(const Options& options, std::int64_t time) {
  Policy policy = options.unscheduled;
  for (const auto& [node, window] : options.maintenance_windows) {
    if (window.contains(time)) policy.house.maintenance.push_back(node);
  }
  policy.pools = options.pools.at(time);
  if (options.keep_closed && policy.pools.empty()) policy.pools = {{.name = "all"}};
  for (PowerPool& pool : policy.pools) pool.keep_closed = options.keep_closed.value_or(pool.keep_closed);
  return policy;
}

Options options_of(const Line& line) {
  Options options;
  options.arguments = line.arguments;
  for (const auto& [setting, given] : line.flags) {
    if (setting->topic != Topic::kConfig) continue;
    const formats::Config config = load_config(given.name());
    for (const std::string& warning : config.warnings) say("evenkeel: warning: " + warning);
    apply_config(config, line, options);
  }
  for (const auto& [setting, given] : line.flags) {
    // An unset shell variable must not turn "this node" into "all nodes", or one cluster into another.
    for (const std::string& text : given.texts) {
      if (words_in(text, ", \t").empty()) given.fail("it may not be empty");
    }
    setting->store(options, given);
    if (setting->topic == Topic::kGoal || setting->topic == Topic::kView)
      options.goal_flags.push_back(given.place);
  }
  if (options.demo) options.pools.disarm();
  options.unscheduled = options.policy;
  options.policy = policy_at(options, io::unix_seconds());
  options.reload = [line] { return options_of(line); };
  return options;
}

}  // namespace evenkeel::cli
