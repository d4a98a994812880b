#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "cli/config_schema.h"
#include "cli/descheduling.h"
#include "cli/setting.h"
#include "formats/config.h"
#include "io/json/json_text.h"

namespace evenkeel::cli {
namespace {

using io::JsonText;
using io::list;
using io::object;

JsonText::Members type_of(const Setting& setting) {
  if (setting.shape == Shape::kToggle) return {{"type", "boolean"}};
  if (setting.shape == Shape::kList) {
    return {{"type", list({"array", "string"})}, {"items", object({{"type", list({"string", "number"})}})}};
  }
  if (setting.takes == "N") return {{"type", "integer"}, {"minimum", std::int64_t{0}}};
  const std::vector<std::string> choices = choices_in(setting.takes);
  if (!choices.empty()) return {{"enum", list({choices.begin(), choices.end()})}};
  return {{"type", list({"string", "number"})}};
}

JsonText rules_schema() {
  const JsonText texts = object(
      {{"type", list({"array", "string"})}, {"items", object({{"type", list({"string", "number"})}})}});
  const auto kinds = names(HouseRuleKind{});
  const JsonText keys = object({{"kind", object({{"enum", list({kinds.begin(), kinds.end()})}})},
                                {"name", object({{"type", "string"}})},
                                {"names", texts},
                                {"tags", texts},
                                {"pools", texts},
                                {"labels", object({{"type", "string"}})},
                                {"nodes", texts},
                                {"strict", object({{"type", "boolean"}})}});
  return object({{"description", "Rules of your own, by name, tag, pool or label"},
                 {"type", "array"},
                 {"items", object({{"type", "object"},
                                   {"required", list({"kind"})},
                                   {"additionalProperties", false},
                                   {"properties", keys}})}});
}

JsonText pools_schema() {
  const std::vector<std::string> keys = pool_keys();
  return object(
      {{"description", "Nodes that are closed, stopped and woken with demand"},
       {"type", "array"},
       {"items", object({{"type", "object"},
                         {"required", list({"name"})},
                         {"propertyNames", object({{"enum", list({keys.begin(), keys.end()})}})}})}});
}

JsonText descheduling_schema() {
  const std::vector<std::string> keys = descheduling_keys();
  return object({{"description", "What a descheduler's policy asks for"},
                 {"type", "object"},
                 {"propertyNames", object({{"enum", list({keys.begin(), keys.end()})}})}});
}

}  // namespace

std::string config_schema() {
  std::vector<std::string> lines{R"("format":)" + object({{"const", formats::kConfigFormat}}).text(),
                                 R"("rules":)" + rules_schema().text(), R"("pools":)" + pools_schema().text(),
                                 R"("descheduling":)" + descheduling_schema().text()};
  std::set<std::string> seen;
  for (const Setting* setting : all_settings()) {
    if (setting->topic == Topic::kConfig || !seen.insert(setting->name()).second) continue;
    JsonText::Members schema = type_of(*setting);
    schema.emplace_back("description", setting->help);
    lines.push_back(JsonText(setting->name()).text() + ":" + object(schema).text());
  }
  return R"({"$schema":"http://json-schema.org/draft-07/schema#","title":"evenkeel's configuration","type":"object",)"
         R"("required":["format"],"additionalProperties":false,"properties":{)"
         "\n" +
         join(lines, ",\n") + "\n}}\n";
}

}  // namespace evenkeel::cli
