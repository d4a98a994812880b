#include "formats/config.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "io/json/json_text.h"
#include "model/names.h"

namespace evenkeel::formats {
namespace {

using io::Yaml;

HouseRule read_rule(const Yaml& entry) {
  require_known_keys(entry, {"kind", "name", "names", "tags", "pools", "labels", "nodes", "strict"});
  const auto kind = named<HouseRuleKind>(lower_case(entry["kind"].text()));
  if (!kind) entry.fail("give each rule a kind: apart, together, pin or ignore");
  HouseRule rule{
      *kind,
      entry["name"].text(),
      {entry["names"].names(), entry["tags"].names(), entry["pools"].names(), entry["labels"].text()},
      entry["nodes"].names(),
      entry["strict"].flag(true)};
  const WorkloadSelector& selector = rule.workloads;
  if (selector == WorkloadSelector{})
    entry.fail("say whom the rule is for, with names, tags, pools or labels");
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

Config read_own(const Yaml& document) {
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
    } else if (member.key == "pools") {
      config.pools = member;
    } else if (member.key == "descheduling") {
      config.descheduling = member;
    } else if (member.key != "format") {
      const bool is_list = member.shape == Yaml::Shape::kList;
      config.settings.push_back(
          {member.key, member.shape == Yaml::Shape::kMap ? std::vector{member.text()} : member.texts(),
           member.place(), is_list});
    }
  }
  return config;
}

/// Quoted unless it is plainly safe. JSON's quoting is also YAML's.
std::string scalar(const std::string& text) {
  const bool plain =
      !text.empty() && lower_case(text) != "null" && text.front() != '-' &&
      lower_case(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._/-") == std::string::npos;
  return plain ? text : io::JsonText(text).text();
}

std::string flow_list(std::vector<std::string> texts) {
  std::ranges::transform(texts, texts.begin(), scalar);
  return "[" + join(texts, ", ") + "]";
}

std::string rule_yaml(const HouseRule& rule) {
  std::string text = fmt::format("- kind: {}\n  name: {}\n", name_of(rule.kind), scalar(rule.name));
  const WorkloadSelector& selector = rule.workloads;
  for (const auto& [key, list] : {std::pair{"names", &selector.names}, std::pair{"tags", &selector.tags},
                                  std::pair{"pools", &selector.pools}, std::pair{"nodes", &rule.nodes}}) {
    if (!list->empty()) text += fmt::format("  {}: {}\n", key, flow_list(*list));
  }
  if (!selector.labels.empty()) text += fmt::format("  labels: {}\n", scalar(selector.labels));
  return rule.strict ? text : text + "  strict: false\n";
}

/// What follows a key's colon. `indent` is that of the key.
std::string tree_yaml(const Yaml& value, const std::string& indent) {
  const auto is_text = [](const Yaml& child) { return child.shape == Yaml::Shape::kText; };
  if (!value.present()) return "\n";
  if (is_text(value)) return " " + scalar(value.text()) + "\n";
  if (value.shape == Yaml::Shape::kList && std::ranges::all_of(value.children, is_text))
    return " " + flow_list(value.texts()) + "\n";
  std::string text = value.children.empty() ? " {}\n" : "\n";
  for (const Yaml& child : value.children) {
    if (value.shape == Yaml::Shape::kMap) {
      text += fmt::format("{}  {}:{}", indent, scalar(child.key), tree_yaml(child, indent + "  "));
    } else {
      const std::string own = tree_yaml(child, indent);
      text +=
          fmt::format("{}- {}", indent, own.substr(std::min(own.size() - 1, own.find_first_not_of(" \n"))));
    }
  }
  return text;
}

/// The policies among the documents, and in their ConfigMaps, as in what `helm template` prints.
void find_policies(const std::vector<Yaml>& documents, std::vector<Yaml>& found) {
  for (const Yaml& document : documents) {
    if (document.shape != Yaml::Shape::kMap || document["kind"].shape != Yaml::Shape::kText) continue;
    const std::string& kind = document["kind"].text();
    if (kind == "DeschedulerPolicy") found.push_back(document);
    if (kind.ends_with("List")) find_policies(document["items"].elements(), found);
    if (kind != "ConfigMap") continue;
    for (const Yaml& entry : document["data"].members()) {
      // The blank lines keep each message's line number that of the outer file.
      if (entry.text().find("DeschedulerPolicy") != std::string::npos)
        find_policies(io::parse_yaml(entry.file, std::string(entry.line, '\n') + entry.text()), found);
    }
  }
}

}  // namespace

void Config::set(std::string key, std::string text, const Yaml& from) {
  settings.push_back({std::move(key), {std::move(text)}, from.place()});
}

void Config::set_list(std::string key, std::vector<std::string> texts, const Yaml& from) {
  settings.push_back({std::move(key), std::move(texts), from.place(), true});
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

Config read_config(const std::string& file, std::string_view text) {
  const std::vector<Yaml> documents = io::parse_yaml(file, text);
  std::vector<Yaml> policies;
  find_policies(documents, policies);
  if (policies.size() > 1) policies[1].fail("a second policy starts here. Give one in a file");
  if (!policies.empty()) return import_descheduler(policies.front());
  if (documents.size() > 1)
    documents[1].fail("a second document starts here. Give one configuration in a file");
  if (!documents.empty() && documents.front().shape == Yaml::Shape::kMap) {
    const Yaml& document = documents.front();
    if (document["format"].present()) return read_own(document);
    if (is_proxlb(document)) return import_proxlb(document);
  }
  throw InputError(
      fmt::format("{}: this is not a configuration that evenkeel knows. Start its own with the line "
                  "\"format: {}\", or give a "
                  "proxlb.yaml or a DeschedulerPolicy.",
                  file, kConfigFormat));
}

std::string config_yaml(const Config& config) {
  std::string text = fmt::format("format: {}\n", kConfigFormat);
  for (const Config::Setting& setting : config.settings) {
    if (setting.secret) {
      text += fmt::format(
          "# {0} is a secret, and is left out. Add it here, or name a file that holds it with {0}-file.\n",
          setting.key);
    } else if (setting.is_list) {
      text += fmt::format("{}: {}\n", setting.key, flow_list(setting.texts));
    } else if (!setting.texts.empty()) {
      text += fmt::format("{}: {}\n", setting.key, scalar(setting.texts.back()));
    }
  }
  if (!config.rules.empty()) text += "rules:\n";
  for (const HouseRule& rule : config.rules) text += rule_yaml(rule);
  if (config.descheduling.present()) text += "descheduling:" + tree_yaml(config.descheduling, "");
  return text;
}

}  // namespace evenkeel::formats
