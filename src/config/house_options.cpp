#include <cmath>

#include "config/options.h"

namespace evenkeel::config {
namespace {

void store_reserves(PlanningOptions& options, const SettingValue& given) {
  options.policy.house.reserves.clear();
  for (const SettingValue& element : given.each_word()) {
    const std::string word = element.text();
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) element.fail("write it like memory=4Gi, or pve1:cpu=2 for one node");
    const std::size_t colon = word.rfind(':', equals);
    const SettingValue resource{element.place, {word.substr(colon + 1, equals - colon - 1)}};
    const SettingValue amount{element.place, {word.substr(equals + 1)}};
    const bool cpu = resource.choice(spelt("cpu", "memory")) == 0;
    options.policy.house.reserves.push_back({colon == std::string::npos ? "" : word.substr(0, colon),
                                             cpu ? "cpu" : "memory",
                                             cpu ? amount.millicores() : amount.bytes()});
  }
}

void store_maintenance_windows(PlanningOptions& options, const SettingValue& given) {
  options.maintenance_windows.clear();
  for (const SettingValue& element : given.each()) {
    const std::string text = element.text();
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) element.fail("write it as NODE=WHEN");
    options.maintenance_windows.emplace_back(text.substr(0, equals),
                                             SettingValue{element.place, {text.substr(equals + 1)}}.weekly());
  }
}

}  // namespace

Settings house_settings(PlanningOptions& options) {
  using enum Topic;
  using enum Shape;
  return {
      {kHouse, "maintenance", kList, "NODE",
       "Drain it for as long as it is named, and leave no mark. Repeatable",
       [&](const SettingValue& v) { options.policy.house.maintenance = v.words(); }},
      {kHouse, "maintenance-window", kList, "NODE=WHEN", "The same every week, as in \"a=Mon 08:00-10:00\"",
       [&](const SettingValue& v) { store_maintenance_windows(options, v); }},
      {kHouse, "ignore-node", kList, "NODE", "Act as if it and its work did not exist. Repeatable",
       [&](const SettingValue& v) { options.policy.house.ignored_nodes = v.words(); }},
      {kHouse, "reserve", kList, "[NODE:]RESOURCE=SIZE",
       "Take this off a node's size, as in memory=4Gi. Repeatable",
       [&](const SettingValue& v) { store_reserves(options, v); }},
      {kHouse, "cpu-overcommit", kValue, "RATIO", "At most so many vCPUs for each thread [no limit]",
       [&](const SettingValue& v) {
         options.policy.house.cpu_overcommit = std::llround(100 * v.number(0, 1000));
       }},
      {kHouse, "memory-overcommit", kValue, "RATIO",
       "At most so much configured memory for each byte [no limit]",
       [&](const SettingValue& v) {
         options.policy.house.memory_overcommit = std::llround(100 * v.number(0, 1000));
       }},
  };
}

}  // namespace evenkeel::config
