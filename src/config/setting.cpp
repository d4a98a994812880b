#include "config/setting.h"

#include <algorithm>

#include "base/text.h"

namespace evenkeel::config {

std::vector<std::string> Setting::spellings() const {
  std::vector<std::string> all{"--" + name()};
  if (const std::size_t comma = names.find(','); comma != std::string_view::npos)
    all.insert(all.begin(), "-" + std::string(names.substr(comma + 1)));
  return all;
}

std::vector<std::string> choices_in(std::string_view takes) {
  if (takes.find('|') == std::string_view::npos) return {};
  std::vector<std::string> choices = words_in(takes, "|");
  std::erase_if(choices, [](const std::string& word) { return word != lower_case(word); });
  return choices;
}

Settings joined(const std::vector<Settings>& tables) {
  Settings all;
  std::vector<std::pair<std::string_view, const Setting*>> inserted;
  for (const Settings& table : tables) {
    std::string_view before;
    for (const Setting& setting : table) {
      if (!setting.traits.listed_before.empty() || setting.platform.empty())
        before = setting.traits.listed_before;
      if (before.empty()) {
        all.push_back(setting);
      } else {
        inserted.emplace_back(before, &setting);
      }
    }
  }
  for (const auto& [before, setting] : inserted)
    all.insert(std::ranges::find(all, before, &Setting::name), *setting);
  return all;
}

std::string_view Setting::heading() const {
  switch (topic) {
    case Topic::kSize:
    case Topic::kPlace:
    case Topic::kFit:
    case Topic::kFleet:
    case Topic::kPower:
      return "What is asked for";
    case Topic::kSimulate:
      return "Simulation";
    case Topic::kScenario:
      return "What if";
    case Topic::kDrain:
      return "Draining";
    case Topic::kRoll:
      return "Each node";
    case Topic::kDamping:
      return "Against noise";
    case Topic::kDaemon:
      return "The daemon";
    case Topic::kAccess:
      return platform;
    case Topic::kSecret:
      return "Proxmox VE";
    case Topic::kHouse:
      return "House rules";
    case Topic::kConfig:
    case Topic::kDump:
    case Topic::kLive:
      return "Source";
    case Topic::kUsage:
      return "Usage";
    case Topic::kView:
      return "Nodes and loads";
    case Topic::kMoving:
    case Topic::kPermissions:
    case Topic::kGoal:
    case Topic::kFailure:
      return "Goal";
    case Topic::kSearch:
      return "Search";
    case Topic::kActing:
    case Topic::kApproval:
      return "Acting";
    case Topic::kState:
      return "State";
    default:
      return "Output";
  }
}

}  // namespace evenkeel::config
