#include "platforms/kubernetes/descheduler/section.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace evenkeel::kubernetes {
namespace {

using config::given;
using config::SettingValue;
using io::Yaml;

/// In the order of PluginKind.
constexpr auto kOwnKeys =
    spelt("", "low high around-mean too-few-nodes max-per-node measured query",
          "low too-few-nodes only-requesters", "required preferred", "", "required preferred",
          "preferred taints exclude-taints", "restarts states init-containers",
          "age states conditions exit-codes init-containers ephemeral-containers",
          "age states exit-codes init-containers");
constexpr std::string_view kCommonKeys =
    "kind evictor namespaces exclude-namespaces owner-kinds exclude-owner-kinds labels ";

std::int64_t count_in(const Yaml& value, std::int64_t otherwise) {
  return value.present() ? given(value).count(0, kAnyNumber) : otherwise;
}

std::optional<std::int64_t> seconds_in(const Yaml& value) {
  return value.present() ? std::optional<std::int64_t>(std::llround(given(value).seconds_or_zero()))
                         : std::nullopt;
}

Evictor read_evictor(const Yaml& map) {
  config::require_known_keys(
      map, {"protect", "storage-classes", "priority-below", "priority-class", "labels", "namespace-labels",
            "min-replicas", "min-age", "node-fit", "node-fit-selector"});
  Evictor evictor{.storage_classes = map["storage-classes"].names(),
                  .priority_class = map["priority-class"].text(),
                  .labels = given(map["labels"]).selector(),
                  .namespace_labels = given(map["namespace-labels"]).selector(),
                  .min_replicas = count_in(map["min-replicas"], 0),
                  .min_age = seconds_in(map["min-age"]),
                  .node_fit = map["node-fit"].flag(),
                  .node_fit_selector = given(map["node-fit-selector"]).selector()};
  if (map["protect"].present()) evictor.protects.clear();
  for (const SettingValue& word : given(map["protect"]).each_word())
    evictor.protects.push_back(word.named<Protected>());
  if (const Yaml& priority = map["priority-below"]; priority.present()) {
    if (!evictor.priority_class.empty())
      priority.fail("give the threshold as a number or as a class, not both");
    evictor.priority_below = given(priority).count(-kAnyNumber - 1, kAnyNumber);
  }
  return evictor;
}

void read_marks(const Yaml& map, PluginConfig& plugin) {
  for (const Yaml& mark : map["low"].members()) plugin.low[mark.key] = given(mark).share(0);
  for (const Yaml& mark : map["high"].members()) plugin.high[mark.key] = given(mark).share(0);
  if (plugin.low.empty()) map.fail("give the thresholds below which a node is underused");
  if (plugin.low.contains(std::string(kQueried)) == plugin.query.empty() ||
      (!plugin.query.empty() && plugin.low.size() > 1)) {
    map["low"].fail("a query has a threshold of its own, and no other. Give both or neither");
  }
  if (plugin.kind == PluginKind::kUnderuse) return;
  if (!std::ranges::equal(plugin.low | std::views::keys, plugin.high | std::views::keys))
    map["low"].fail("give both sets of thresholds, for the same resources");
  for (const auto& [resource, low] : plugin.low) {
    if (low > plugin.high.at(resource) && !plugin.around_mean)
      map["low"][resource].fail("it is above the high threshold. Lower it");
  }
}

void read_grounds(const Yaml& map, PluginConfig& plugin) {
  for (const SettingValue& code : given(map["exit-codes"]).each_word())
    plugin.exit_codes.push_back(code.count(-kAnyNumber, kAnyNumber));
  for (const Yaml& own : map["conditions"].elements()) {
    config::require_known_keys(own, {"type", "status", "reason", "age"});
    plugin.conditions.push_back(
        {own["type"].text(), own["status"].text(), own["reason"].text(), seconds_in(own["age"])});
    if (plugin.conditions.back() == Condition{})
      own.fail("this would match every condition. Give a type, status, reason or time");
  }
  constexpr std::int64_t kUsualAgeOfFailed = 3600;
  if (plugin.kind == PluginKind::kFailed && !plugin.age) plugin.age = kUsualAgeOfFailed;
  if (plugin.kind == PluginKind::kRestarts && plugin.restarts < 1)
    map.fail("give the number of restarts, 1 or more");
  if (plugin.kind == PluginKind::kLifetime && !plugin.age && plugin.states.empty() &&
      plugin.exit_codes.empty() && plugin.conditions.empty()) {
    map.fail("this would evict every pod. Give a lifetime, states, conditions or exit codes");
  }
}

/// An empty list of what to include means everything, as in the descheduler. That must not go unnoticed.
void warn_of_empty_lists(const Yaml& section, std::vector<std::string>& warnings) {
  config::warn_of_empty_keys(section, {"nodes"}, warnings);
  for (const Yaml& plugin : section["chores"].elements())
    config::warn_of_empty_keys(plugin, {"namespaces", "owner-kinds", "taints", "states", "labels"}, warnings);
}

PluginConfig read_plugin(const Yaml& map) {
  if (!map["kind"].present()) map.fail("give each chore a kind");
  const auto kind = given(map["kind"]).named<PluginKind>();
  config::require_known_keys(map, words_in(fmt::format("{}{}", kCommonKeys, kOwnKeys.at(index(kind))), " "));
  for (const std::string key : {"namespaces", "owner-kinds", "taints"}) {
    if (!map[key].names().empty() && !map["exclude-" + key].names().empty())
      map[key].fail("give those to include or those to exclude, not both");
  }
  PluginConfig plugin{.kind = kind,
                      .evictor = read_evictor(map["evictor"]),
                      .namespaces = map["namespaces"].names(),
                      .excluded_namespaces = map["exclude-namespaces"].names(),
                      .owner_kinds = map["owner-kinds"].names(),
                      .excluded_owner_kinds = map["exclude-owner-kinds"].names(),
                      .labels = given(map["labels"]).selector(),
                      .around_mean = map["around-mean"].flag(),
                      .too_few_nodes = count_in(map["too-few-nodes"], 0),
                      .most_per_node = count_in(map["max-per-node"], kAnyNumber),
                      .measured = map["measured"].flag(),
                      .query = map["query"].text(),
                      .only_requesters = map["only-requesters"].flag(),
                      .required = map["required"].flag(true),
                      .preferred = map["preferred"].flag(),
                      .taints = map["taints"].names(),
                      .excluded_taints = map["exclude-taints"].names(),
                      .restarts = count_in(map["restarts"], 0),
                      .age = seconds_in(map["age"]),
                      .states = map["states"].names(),
                      .init_containers = map["init-containers"].flag(),
                      .ephemeral_containers = map["ephemeral-containers"].flag()};
  if (kind == PluginKind::kOveruse || kind == PluginKind::kUnderuse) read_marks(map, plugin);
  read_grounds(map, plugin);
  return plugin;
}

std::vector<std::string> descheduling_keys() {
  return {"chores", "nodes", "max-per-node", "max-per-namespace", "prometheus", "unknown-filters"};
}

}  // namespace

Descheduling read_descheduling(const Yaml& map) {
  config::require_known_keys(map, descheduling_keys());
  Descheduling policy{.nodes = given(map["nodes"]).selector(),
                      .most_per_node = count_in(map["max-per-node"], kAnyNumber),
                      .most_per_namespace = count_in(map["max-per-namespace"], kAnyNumber),
                      .prometheus = map["prometheus"].text(),
                      .unknown_filters = map["unknown-filters"].names()};
  for (const Yaml& entry : map["chores"].elements()) {
    if (!policy.plugins.emplace_back(read_plugin(entry)).query.empty() && policy.prometheus.empty())
      entry["query"].fail("give the address of a Prometheus to ask");
  }
  return policy;
}

config::Section descheduling_section(std::optional<Descheduling>& policy) {
  return {.key = kDeschedulingKey,
          .description = "What a descheduler's policy asks for",
          .keys = descheduling_keys(),
          .store =
              [&policy](const Yaml& map, std::vector<std::string>& warnings) {
                policy = read_descheduling(map);
                warn_of_empty_lists(map, warnings);
              },
          .traits = {.essential = true, .for_dumps = true}};
}

}  // namespace evenkeel::kubernetes
