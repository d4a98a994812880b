#include "config/config.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "io/yaml/yaml_writer.h"
#include "model/names.h"

namespace evenkeel::config {
namespace {

using io::Yaml;

std::vector<ProtectionKind> read_lifted(const Yaml& entry, HouseRuleKind kind) {
  std::vector<ProtectionKind> lifted;
  for (const SettingValue& word : SettingValue{entry["allow"].place(), entry["allow"].names()}.each_word())
    lifted.push_back(word.named(ProtectionKind::kDowntime));
  if ((kind == HouseRuleKind::kAllow) == lifted.empty())
    entry.fail("a rule of the kind allow needs a list such as allow: [scratch], and no other rule takes one");
  return lifted;
}

/// A namespace stands for all the names in it.
std::vector<std::string> read_names(const Yaml& entry) {
  std::vector<std::string> patterns = entry["names"].names();
  for (const std::string& name_space : entry["namespaces"].names()) patterns.push_back(name_space + "/*");
  return patterns;
}

HouseRule read_rule(const Yaml& entry) {
  require_known_keys(
      entry, {"kind", "name", "names", "namespaces", "tags", "pools", "labels", "nodes", "strict", "allow"});
  const auto kind = named<HouseRuleKind>(lower_case(entry["kind"].text()));
  if (!kind) entry.fail("give each rule a kind: apart, together, pin, ignore or allow");
  HouseRule rule{*kind,
                 entry["name"].text(),
                 {read_names(entry), entry["tags"].names(), entry["pools"].names(), entry["labels"].text()},
                 entry["nodes"].names(),
                 entry["strict"].flag(true),
                 read_lifted(entry, *kind)};
  const WorkloadSelector& selector = rule.workloads;
  if (selector == WorkloadSelector{})
    entry.fail("say whom the rule is for, with names, namespaces, tags, pools or labels");
  // Without any list, a rule is for every workload that has its labels.
  for (const char* key : {"names", "namespaces", "tags", "pools"}) {
    if (selector == WorkloadSelector{.labels = selector.labels} && is_left_empty(entry, key))
      entry.fail(
          fmt::format("{} is empty. Fill it, or remove it to mean every workload with these labels", key));
  }
  if ((rule.kind == HouseRuleKind::kPin) == rule.nodes.empty())
    entry.fail("a pin needs nodes, and no other rule takes them");
  try {
    static_cast<void>(parse_selector(selector.labels));
  } catch (const PolicyError& error) {
    throw InputError(fmt::format("{}: {}", entry["labels"].place(), error.what()));
  }
  if (!rule.name.empty()) return rule;
  for (const auto* list : {&selector.names, &selector.tags, &selector.pools}) {
    if (rule.name.empty() && !list->empty()) rule.name = join(*list, ",");
  }
  if (rule.name.empty()) rule.name = selector.labels;
  return rule;
}

Yaml rule_tree(const HouseRule& rule) {
  const WorkloadSelector& selector = rule.workloads;
  std::vector<Yaml> members{io::yaml_member("kind", io::yaml_bare(std::string(name_of(rule.kind)))),
                            io::yaml_member("name", io::yaml_text(rule.name))};
  for (const auto& [key, list] : {std::pair{"names", &selector.names}, std::pair{"tags", &selector.tags},
                                  std::pair{"pools", &selector.pools}, std::pair{"nodes", &rule.nodes}}) {
    if (!list->empty()) members.push_back(io::yaml_member(key, io::yaml_texts(*list)));
  }
  if (!selector.labels.empty()) members.push_back(io::yaml_member("labels", io::yaml_text(selector.labels)));
  std::vector<std::string> lifted;
  for (const ProtectionKind kind : rule.allow) lifted.emplace_back(name_of(kind));
  if (!lifted.empty()) members.push_back(io::yaml_member("allow", io::yaml_texts(lifted)));
  if (!rule.strict) members.push_back(io::yaml_member("strict", io::yaml_bare("false")));
  return io::yaml_map(std::move(members));
}

std::string member_yaml(const std::string& key, Yaml value) {
  return io::write_yaml(io::yaml_map({io::yaml_member(key, std::move(value))}));
}

std::string entry_yaml(const Config::Entry& entry) {
  if (entry.secret) {
    return fmt::format(
        "# {0} is a secret, and is left out. Add it here, or name a file that holds it with {0}-file.\n",
        entry.key);
  }
  std::vector<Yaml> values;
  std::ranges::transform(entry.value.texts, std::back_inserter(values), io::yaml_bare);
  if (entry.is_list) return member_yaml(entry.key, io::yaml_list(std::move(values)));
  return values.empty() ? "" : member_yaml(entry.key, values.back());
}

}  // namespace

void Config::set(std::string key, std::string text, const Yaml& from) {
  settings.push_back({std::move(key), {from.place(), {std::move(text)}}});
}

void Config::set_list(std::string key, std::vector<std::string> texts, const Yaml& from) {
  settings.push_back({std::move(key), {from.place(), std::move(texts)}, true});
}

void Config::warn(const Yaml& about, std::string_view text) {
  warnings.push_back(fmt::format("{}: {}.", about.place(), text));
}

std::string unknown_key(std::string_view key, const std::vector<std::string>& known) {
  return fmt::format("there is no such key. The nearest is {}", nearest(key, known));
}

void require_known_keys(const Yaml& map, const std::vector<std::string>& known) {
  for (const Yaml& member : map.members()) {
    if (std::ranges::count(known, member.key) == 0) member.fail(unknown_key(member.key, known));
  }
}

bool is_left_empty(const Yaml& map, std::string_view key) {
  return std::ranges::count(map.members(), key, &Yaml::key) > 0 && map[key].names().empty();
}

void warn_of_empty_keys(const Yaml& map, std::initializer_list<std::string_view> keys,
                        std::vector<std::string>& warnings) {
  for (const std::string_view key : keys) {
    if (is_left_empty(map, key))
      warnings.push_back(map[key].place() +
                         ": it is empty, and so restricts nothing. Fill it, or remove it.");
  }
}

Config read_own_config(const Yaml& document, const std::vector<std::string>& section_keys) {
  const Yaml& format = document["format"];
  if (format.text() != kConfigFormat) {
    format.fail(format.text().starts_with("evenkeel.config/")
                    ? fmt::format("this file is {}, which needs a newer evenkeel", format.text())
                    : fmt::format("give {}", kConfigFormat));
  }
  Config config{std::string(kOwnKind)};
  for (const Yaml& member : document.members()) {
    if (member.key == "rules") {
      for (const Yaml& entry : member.elements()) config.rules.push_back(read_rule(entry));
    } else if (std::ranges::count(section_keys, member.key) > 0) {
      if (member.present()) config.sections.push_back(member);
    } else if (member.key != "format") {
      config.settings.push_back({member.key, exactly_given(member), member.shape == Yaml::Shape::kList});
    }
  }
  return config;
}

std::string config_yaml(const Config& config) {
  std::string text = member_yaml("format", io::yaml_bare(std::string(kConfigFormat)));
  for (const Config::Entry& entry : config.settings) text += entry_yaml(entry);
  std::vector<Yaml> rules;
  std::ranges::transform(config.rules, std::back_inserter(rules), rule_tree);
  if (!rules.empty()) text += member_yaml("rules", io::yaml_list(std::move(rules)));
  for (const Yaml& section : config.sections) text += member_yaml(section.key, section);
  return text;
}

}  // namespace evenkeel::config
