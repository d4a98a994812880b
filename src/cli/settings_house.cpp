#include <array>
#include <cmath>

#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

void store_reserves(Options& options, const SettingValue& given) {
  options.policy.house.reserves.clear();
  for (const std::string& word : given.words()) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) given.fail("write it like memory=4Gi, or pve1:cpu=2 for one node");
    const std::size_t colon = word.rfind(':', equals);
    const SettingValue resource{given.place, {word.substr(colon + 1, equals - colon - 1)}};
    const SettingValue amount{given.place, {word.substr(equals + 1)}};
    const bool cpu = resource.choice(spelt("cpu", "memory")) == 0;
    options.policy.house.reserves.push_back({colon == std::string::npos ? "" : word.substr(0, colon),
                                             cpu ? "cpu" : "memory",
                                             cpu ? amount.millicores() : amount.bytes()});
  }
}

void store_maintenance_windows(Options& options, const SettingValue& given) {
  options.maintenance_windows.clear();
  for (const std::string& text : given.texts) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) given.fail("write it as NODE=WHEN");
    options.maintenance_windows.emplace_back(text.substr(0, equals),
                                             SettingValue{given.place, {text.substr(equals + 1)}}.weekly());
  }
}

using enum Topic;
using enum Shape;

constexpr std::array kHouseSettings{
    Setting{kHouse, "maintenance", kList, "NODE",
            "Drain it for as long as it is named, and leave no mark. Repeatable",
            [](Options& o, const SettingValue& v) { o.policy.house.maintenance = v.words(); }},
    Setting{kHouse, "maintenance-window", kList, "NODE=WHEN",
            "The same every week, as in \"a=Mon 08:00-10:00\"", store_maintenance_windows},
    Setting{kHouse, "ignore-node", kList, "NODE", "Act as if it and its work did not exist. Repeatable",
            [](Options& o, const SettingValue& v) { o.policy.house.ignored_nodes = v.words(); }},
    Setting{kHouse, "reserve", kList, "[NODE:]RESOURCE=SIZE",
            "Take this off a node's size, as in memory=4Gi. Repeatable", store_reserves},
    Setting{kHouse, "cpu-overcommit", kValue, "RATIO", "At most so many vCPUs for each thread [no limit]",
            [](Options& o, const SettingValue& v) {
              o.policy.house.cpu_overcommit = std::llround(100 * v.number(0, 1000));
            }},
    Setting{kHouse, "memory-overcommit", kValue, "RATIO",
            "At most so much configured memory for each byte [no limit]",
            [](Options& o, const SettingValue& v) {
              o.policy.house.memory_overcommit = std::llround(100 * v.number(0, 1000));
            }},
};

}  // namespace

std::span<const Setting> house_settings() { return kHouseSettings; }

}  // namespace evenkeel::cli
