#include "service/sources/platform_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace evenkeel::service {
namespace {

using config::Feature;
using config::Use;
using platform::Description;

std::string one_of(std::vector<std::string> choices) {
  if (choices.size() < 2) return join(choices, "");
  const std::string last = std::move(choices.back());
  choices.pop_back();
  return join(choices, ", ") + " or " + last;
}

std::vector<std::string> flags_that_name(const Configuration& configuration, const Description& platform) {
  std::vector<std::string> flags;
  for (const config::Setting& setting : configuration.catalogue.settings) {
    if (setting.platform == platform.name && !setting.traits.source.empty())
      flags.push_back("--" + setting.name());
  }
  for (const config::Section& section : configuration.catalogue.sections) {
    if (section.platform == platform.name && !section.traits.source.empty())
      flags.push_back(fmt::format("the key {}", section.key));
  }
  return flags;
}

[[noreturn]] void refuse_several_clusters(const Configuration& configuration) {
  std::vector<std::string> ways{"-f"};
  std::string default_way;
  for (const auto& module : configuration.modules) {
    const Description platform = module->describe();
    (platform.is_default ? default_way : ways.emplace_back()) =
        one_of(flags_that_name(configuration, platform));
  }
  throw PolicyError(
      fmt::format("{} and {} each name a cluster. Give one of them.", join(ways, ", "), default_way));
}

bool has(const std::vector<Feature>& features, Feature feature) {
  return std::ranges::count(features, feature) > 0;
}

bool suits(const Use& use, const Description& platform, bool is_dump) {
  if (is_dump && !platform.dumps) return false;
  if (!use.platform.empty()) return use.platform == platform.name && (!is_dump || use.traits.for_dumps);
  return !use.traits.needs ||
         has(is_dump && platform.dumps ? platform.dumps->features : platform.features, *use.traits.needs);
}

/// A snapshot holds a cluster that has been lowered already, so it has no platform's objects to apply more
/// to.
Description snapshot_description() {
  return {.name = "snapshot",
          .dumps = platform::DumpKind{.features = {Feature::kMoves, Feature::kMeasuredUsage}}};
}

std::string words_for(const Description& platform, Target target) {
  if (target.module == nullptr) return "a snapshot";
  if (target.is_dump) return fmt::format("a dump of {}", platform.name);
  return platform.is_simulated ? "a simulated cluster" : std::string(platform.name);
}

/// Says which clusters a setting is for, and how to name one.
std::pair<std::string, std::string> where_it_works(const Configuration& configuration, const Use& use) {
  std::vector<std::string> names;
  std::vector<std::string> flags;
  bool in_dumps = false;
  for (const auto& module : configuration.modules) {
    const Description platform = module->describe();
    if (platform.is_simulated || !suits(use, platform, false)) continue;
    names.emplace_back(platform.name);
    flags.push_back(flags_that_name(configuration, platform).front());
    in_dumps = in_dumps || suits(use, platform, true);
  }
  return {in_dumps ? one_of(names) : fmt::format("a live {} cluster", one_of(names)),
          fmt::format("name such a cluster with {}{}", one_of(flags), in_dumps ? ", or give its dump" : "")};
}

/// What to do besides naming another cluster. It is followed by that.
std::string_view first_remedy(const Use& use, Target target) {
  if (use.traits.needs == Feature::kReboot) return "Give a command, as in \"-- ssh {node} reboot\", or";
  if (use.traits.needs == Feature::kMeasuredUsage) return "Use requests, or";
  if (use.traits.needs == Feature::kPlacing) return "To use it,";
  if (use.traits.needs == Feature::kSurge && !use.is_flag && use.topic == config::Topic::kLive)
    return "Plan again without it, or";
  if (use.traits.needs == Feature::kSurge && target.module == nullptr)
    return "Give it when taking the snapshot instead, or";
  return "Drop it, or";
}

}  // namespace

const platform::PlatformModule* choose_platform(const Configuration& configuration) {
  std::set<std::string_view> named;
  for (const Use& use : configuration.uses) {
    if (!use.traits.source.empty()) named.insert(use.platform);
  }
  if (named.size() > 1) refuse_several_clusters(configuration);
  for (const auto& module : configuration.modules) {
    const Description platform = module->describe();
    if (named.empty() ? platform.is_default : named.contains(platform.name)) return module.get();
  }
  return nullptr;
}

const platform::PlatformModule& simulated_platform(const platform::Modules& modules) {
  return **std::ranges::find_if(modules, [](const auto& module) { return module->describe().is_simulated; });
}

std::string how_to_name_a_cluster(const Configuration& configuration) {
  std::vector<std::string> ways;
  for (const auto& module : configuration.modules) {
    if (const Description platform = module->describe(); !platform.is_simulated)
      ways.push_back(flags_that_name(configuration, platform).front());
  }
  ways.emplace_back("-f FILE");
  ways.push_back(
      flags_that_name(configuration, simulated_platform(configuration.modules).describe()).front());
  return fmt::format("Use {}.", one_of(ways));
}

std::vector<std::string> require_support(const Configuration& configuration, const std::vector<Use>& uses,
                                         Target target) {
  const Description platform = target.module == nullptr ? snapshot_description() : target.module->describe();
  std::vector<std::string> warnings;
  for (const Use& use : uses) {
    if (suits(use, platform, target.is_dump)) continue;
    const auto [where, how] = where_it_works(configuration, use);
    const std::string cause = fmt::format("it is for {}, and this is {}", where, words_for(platform, target));
    if (use.traits.essential && !(use.traits.needs && has(platform.moot_features, *use.traits.needs)))
      throw PolicyError(fmt::format("{}: {}. {} {}.", use.place, cause, first_remedy(use, target), how));
    // A file is written for one live cluster, and is then tried on dumps and on the demo as it is.
    if (use.is_flag || use.traits.essential || !(use.for_other_source || target.is_dump))
      warnings.push_back(
          fmt::format("{} has no effect: {}. {} {}.", use.place, cause, first_remedy(use, target), how));
  }
  return warnings;
}

void require_feature(Configuration& configuration, Feature feature, const std::string& place) {
  const Use use{
      .place = place, .topic = config::Topic::kLive, .traits = {.needs = feature, .essential = true}};
  configuration.uses.push_back(use);
  if (configuration.chosen != nullptr)
    static_cast<void>(require_support(configuration, {use}, {configuration.chosen}));
}

}  // namespace evenkeel::service
