#include "config/schema.h"

#include <set>

#include "base/text.h"
#include "io/json/json_writer.h"

namespace evenkeel::config {
namespace {

using io::OrderedJson;

OrderedJson of_type(const char* type) { return {{"type", type}}; }
OrderedJson text_or_number() { return {{"type", OrderedJson::array({"string", "number"})}}; }
OrderedJson text_list() {
  return {{"type", OrderedJson::array({"array", "string"})}, {"items", text_or_number()}};
}

OrderedJson type_of(const Setting& setting) {
  if (setting.shape == Shape::kToggle) return of_type("boolean");
  if (setting.shape == Shape::kList) return text_list();
  if (setting.takes == "N") return {{"type", "integer"}, {"minimum", 0}};
  const std::vector<std::string> choices = choices_in(setting.takes);
  if (choices.empty()) return text_or_number();
  OrderedJson listed{{"enum", choices}};
  // A word in capitals stands for values that cannot be listed.
  if (setting.takes == lower_case(setting.takes)) return listed;
  return {{"anyOf", OrderedJson::array({listed, text_or_number()})}};
}

OrderedJson rules_schema() {
  const OrderedJson keys{{"kind", {{"enum", names(HouseRuleKind{})}}},
                         {"name", of_type("string")},
                         {"names", text_list()},
                         {"namespaces", text_list()},
                         {"tags", text_list()},
                         {"pools", text_list()},
                         {"labels", of_type("string")},
                         {"nodes", text_list()},
                         {"strict", of_type("boolean")},
                         {"allow", text_list()}};
  return {{"description", "Rules of your own, by name, namespace, tag, pool or label"},
          {"type", "array"},
          {"items",
           {{"type", "object"},
            {"required", OrderedJson::array({"kind"})},
            {"additionalProperties", false},
            {"properties", keys}}}};
}

OrderedJson section_schema(const Section& section) {
  const OrderedJson keys{{"enum", section.keys}};
  if (!section.is_list)
    return {{"description", section.description}, {"type", "object"}, {"propertyNames", keys}};
  return {
      {"description", section.description},
      {"type", "array"},
      {"items", {{"type", "object"}, {"required", OrderedJson::array({"name"})}, {"propertyNames", keys}}}};
}

}  // namespace

std::string schema_of(const Catalogue& catalogue) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view key, const OrderedJson& schema) {
    lines.push_back(io::compact(key) + ":" + io::compact(schema));
  };
  add("format", {{"const", kConfigFormat}});
  add("rules", rules_schema());
  for (const Section& section : catalogue.sections) add(section.key, section_schema(section));
  std::set<std::string> seen;
  for (const Setting& setting : catalogue.settings) {
    if (setting.topic == Topic::kConfig || !seen.insert(setting.name()).second) continue;
    OrderedJson schema = type_of(setting);
    schema["description"] = setting.help;
    add(setting.name(), schema);
  }
  return R"({"$schema":"http://json-schema.org/draft-07/schema#","title":"evenkeel's configuration","type":"object",)"
         R"("required":["format"],"additionalProperties":false,"properties":{)"
         "\n" +
         join(lines, ",\n") + "\n}}\n";
}

}  // namespace evenkeel::config
