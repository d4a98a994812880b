#include "cli/setting.h"

#include "base/text.h"

namespace evenkeel::cli {

std::vector<std::string> Setting::spellings() const {
  std::vector<std::string> all{"--" + name()};
  if (const std::size_t comma = names.find(','); comma != std::string_view::npos)
    all.insert(all.begin(), "-" + std::string(names.substr(comma + 1)));
  return all;
}

std::vector<std::string> choices_in(std::string_view takes) {
  return takes.find('|') == std::string_view::npos ? std::vector<std::string>{} : words_in(takes, "|");
}

std::vector<const Setting*> all_settings() {
  std::vector<const Setting*> all;
  for (const auto table :
       {command_settings(), daemon_settings(), source_settings(), proxmox_settings(), power_settings(),
        planning_settings(), house_settings(), acting_settings(), output_settings()}) {
    for (const Setting& setting : table) all.push_back(&setting);
  }
  return all;
}

std::string_view heading_of(Topic topic) {
  switch (topic) {
    case Topic::kSize:
    case Topic::kPlace:
    case Topic::kPower:
      return "What is asked for";
    case Topic::kSimulate:
      return "Simulation";
    case Topic::kRoll:
      return "Each node";
    case Topic::kDamping:
      return "Against noise";
    case Topic::kDaemon:
      return "The daemon";
    case Topic::kProxmox:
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

}  // namespace evenkeel::cli
