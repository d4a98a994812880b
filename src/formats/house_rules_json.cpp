#include "formats/house_rules_json.h"

#include "formats/fields.h"
#include "io/json/json_writer.h"

namespace evenkeel::formats {

io::OrderedJson house_json(const HouseRules& house) {
  io::OrderedJson rules = io::OrderedJson::array();
  for (const auto& [kind, name, workloads, nodes, strict, allow] : house.rules) {
    rules.push_back({{"kind", name_of(kind)},
                     {"name", name},
                     {"names", workloads.names},
                     {"tags", workloads.tags},
                     {"pools", workloads.pools},
                     {"labels", workloads.labels},
                     {"nodes", nodes},
                     {"strict", strict}});
    for (const ProtectionKind lifted : allow) rules.back()["allow"].push_back(name_of(lifted));
  }
  io::OrderedJson reserves = io::OrderedJson::array();
  for (const auto& [node, resource, amount] : house.reserves) {
    reserves.push_back({{"node", node}, {"resource", resource}, {"amount", amount}});
  }
  return {{"rules", rules},
          {"maintenance", house.maintenance},
          {"ignored_nodes", house.ignored_nodes},
          {"reserves", reserves},
          {"cpu_overcommit_percent", house.cpu_overcommit},
          {"memory_overcommit_percent", house.memory_overcommit}};
}

HouseRules read_house_rules(io::Json json) {
  const auto read_rule = [](io::Json rule) {
    return HouseRule{read_enum<HouseRuleKind>(rule.required("kind")),
                     rule["name"].string(),
                     {read_strings(rule["names"]), read_strings(rule["tags"]), read_strings(rule["pools"]),
                      rule["labels"].string()},
                     read_strings(rule["nodes"]),
                     rule.required("strict").flag(),
                     read_list(rule["allow"], [](io::Json word) { return read_enum<ProtectionKind>(word); })};
  };
  const auto read_reserve = [](io::Json reserve) {
    return Reserve{reserve["node"].string(), reserve["resource"].string(),
                   reserve["amount"].integer_within(0, kLargestAmount)};
  };
  return {.rules = read_list(json["rules"], read_rule),
          .maintenance = read_strings(json["maintenance"]),
          .ignored_nodes = read_strings(json["ignored_nodes"]),
          .reserves = read_list(json["reserves"], read_reserve),
          .cpu_overcommit = json["cpu_overcommit_percent"].integer_within(0, 100'000),
          .memory_overcommit = json["memory_overcommit_percent"].integer_within(0, 100'000)};
}

}  // namespace evenkeel::formats
