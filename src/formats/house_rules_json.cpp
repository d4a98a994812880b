#include "formats/house_rules_json.h"

#include "formats/fields.h"

namespace evenkeel::formats {
namespace {

io::JsonText strings(const std::vector<std::string>& texts) { return io::list({texts.begin(), texts.end()}); }

}  // namespace

io::JsonText house_rules_json(const HouseRules& house) {
  std::vector<io::JsonText> rules;
  for (const auto& [kind, name, choice, nodes, strict] : house.rules) {
    rules.push_back(io::object({{"kind", name_of(kind)},
                                {"name", name},
                                {"names", strings(choice.names)},
                                {"tags", strings(choice.tags)},
                                {"pools", strings(choice.pools)},
                                {"labels", choice.labels},
                                {"nodes", strings(nodes)},
                                {"strict", strict}}));
  }
  std::vector<io::JsonText> reserves;
  for (const auto& [node, resource, amount] : house.reserves) {
    reserves.push_back(io::object({{"node", node}, {"resource", resource}, {"amount", amount}}));
  }
  return io::object({{"rules", io::list(rules)},
                     {"maintenance", strings(house.maintenance)},
                     {"ignored_nodes", strings(house.ignored_nodes)},
                     {"reserves", io::list(reserves)},
                     {"cpu_overcommit_percent", house.cpu_overcommit},
                     {"memory_overcommit_percent", house.memory_overcommit}});
}

HouseRules read_house_rules(io::Json json) {
  const auto read_rule = [](io::Json rule) {
    return HouseRule{read_enum<HouseRuleKind>(rule.required("kind")),
                     rule["name"].string(),
                     {read_strings(rule["names"]), read_strings(rule["tags"]), read_strings(rule["pools"]),
                      rule["labels"].string()},
                     read_strings(rule["nodes"]),
                     rule.required("strict").flag()};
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
