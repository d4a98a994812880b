#include "platforms/kubernetes/descheduler/import.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "platforms/kubernetes/descheduler/section.h"

namespace evenkeel::kubernetes {
namespace {

using config::Config;
using config::require_known_keys;
using config::unknown_key;
using io::Yaml;

/// Pairs of an argument's path and our key, with a blank after each. A key of `-` is dealt with in code.
using Renames = std::string_view;

struct KnownPlugin {
  std::string_view name;
  std::string_view point;
  std::string_view kind;
  Renames renames;
};

constexpr Renames kScope =
    "namespaces.include namespaces namespaces.exclude exclude-namespaces labelSelector labels ";
constexpr Renames kUse =
    "thresholds low numberOfNodes too-few-nodes evictableNamespaces.exclude exclude-namespaces ";
constexpr Renames kEvictor =
    "evictLocalStoragePods - evictDaemonSetPods - evictSystemCriticalPods - evictFailedBarePods - "
    "ignorePvcPods - ignorePodsWithoutPDB - "
    "podProtections.defaultDisabled - podProtections.extraEnabled - "
    "podProtections.config.PodsWithPVC.protectedStorageClasses - "
    "noEvictionPolicy - priorityThreshold.value priority-below priorityThreshold.name priority-class "
    "labelSelector labels "
    "namespaceLabelSelector namespace-labels minReplicas min-replicas minPodAge min-age nodeFit node-fit "
    "nodeSelector node-fit-selector ";
constexpr std::array kPlugins{
    KnownPlugin{"RemoveDuplicates", "balance", "duplicates", "excludeOwnerKinds exclude-owner-kinds "},
    KnownPlugin{"LowNodeUtilization", "balance", "overuse",
                "targetThresholds high useDeviationThresholds around-mean evictionLimits.node max-per-node "
                "metricsUtilization.source - "
                "metricsUtilization.metricsServer - metricsUtilization.prometheus.query query "},
    KnownPlugin{"HighNodeUtilization", "balance", "underuse", "evictionModes - "},
    KnownPlugin{"RemovePodsViolatingTopologySpreadConstraint", "balance", "spread",
                "constraints - topologyBalanceNodeFit - "},
    KnownPlugin{"RemovePodsViolatingInterPodAntiAffinity", "deschedule", "anti-affinity", ""},
    KnownPlugin{"RemovePodsViolatingNodeAffinity", "deschedule", "node-affinity", "nodeAffinityType - "},
    KnownPlugin{"RemovePodsViolatingNodeTaints", "deschedule", "taints",
                "includePreferNoSchedule preferred includedTaints taints excludedTaints exclude-taints "},
    KnownPlugin{"RemovePodsHavingTooManyRestarts", "deschedule", "restarts",
                "podRestartThreshold restarts includingInitContainers init-containers states states "},
    KnownPlugin{
        "PodLifeTime", "deschedule", "lifetime",
        "maxPodLifeTimeSeconds age states states conditions - exitCodes exit-codes ownerKinds.include "
        "owner-kinds "
        "ownerKinds.exclude exclude-owner-kinds includingInitContainers init-containers "
        "includingEphemeralContainers ephemeral-containers "},
    KnownPlugin{"RemoveFailedPods", "deschedule", "failed",
                "minPodLifetimeSeconds age reasons states exitCodes exit-codes includingInitContainers "
                "init-containers excludeOwnerKinds exclude-owner-kinds "},
};
constexpr std::string_view kMayProtect =
    "which may protect pods. It plans, but applies nothing until you drop it";
constexpr std::string_view kDefaultEvictor = "DefaultEvictor";

struct Safeguard {
  std::string_view name;
  std::string_view old_flag;
  std::string_view ours;
  bool by_default = true;
};

constexpr std::array kSafeguards{
    Safeguard{"PodsWithLocalStorage", "evictLocalStoragePods", "local-storage"},
    Safeguard{"DaemonSetPods", "evictDaemonSetPods", "daemon-sets"},
    Safeguard{"SystemCriticalPods", "evictSystemCriticalPods", "system-critical"},
    Safeguard{"FailedBarePods", "evictFailedBarePods", "failed-bare"},
    Safeguard{"PodsWithPVC", "ignorePvcPods", "claims", false},
    Safeguard{"PodsWithoutPDB", "ignorePodsWithoutPDB", "no-budget", false},
    Safeguard{"PodsWithResourceClaims", "", "device-claims", false}};

/// An empty value that keeps the place of `origin`, so that messages point into the user's own file.
Yaml made_from(const Yaml& origin, Yaml::Shape shape) {
  return {.shape = shape, .file = origin.file, .line = origin.line, .path = origin.path};
}

void put(Yaml& map, std::string_view key, Yaml value) {
  value.key = key;
  if (value.present()) map.children.push_back(std::move(value));
}

Yaml text_from(const Yaml& origin, std::string_view text) {
  Yaml value = made_from(origin, Yaml::Shape::kText);
  value.scalar = text;
  return value;
}

/// What `list` holds, all of which must be among `known`.
std::vector<std::string> choices_in(const Yaml& list, const std::vector<std::string>& known) {
  const std::vector<std::string> texts = list.texts();
  for (const std::string& text : texts) {
    if (std::ranges::count(known, text) == 0)
      list.fail(
          fmt::format("\"{}\" is not among its choices. The nearest is {}", text, nearest(text, known)));
  }
  return texts;
}

Yaml selector_from(const Yaml& selector) {
  require_known_keys(selector, {"matchLabels", "matchExpressions"});
  std::vector<std::string> parts;
  for (const Yaml& label : selector["matchLabels"].members()) parts.push_back(label.key + "=" + label.text());
  for (const Yaml& term : selector["matchExpressions"].elements()) {
    const std::string& key = term["key"].text();
    const std::vector<std::string> given =
        choices_in(term["operator"], {"In", "NotIn", "Exists", "DoesNotExist"});
    if (given.empty() || key.empty()) term.fail("give a key and an operator");
    if (given.front().ends_with("In")) {
      parts.push_back(
          fmt::format("{} {} ({})", key, lower_case(given.front()), join(term["values"].texts(), ",")));
    } else {
      parts.push_back(given.front() == "Exists" ? key : "!" + key);
    }
  }
  return text_from(selector, join(parts, ","));
}

void rename(const Yaml& arguments, const std::string& prefix, const std::vector<std::string>& renames,
            Yaml& into) {
  std::vector<std::string> known;
  for (std::size_t at = 0; at < renames.size(); at += 2) {
    if (renames[at].starts_with(prefix))
      known.push_back(words_in(renames[at].substr(prefix.size()), ".").front());
  }
  if (prefix.empty()) known.insert(known.end(), {"apiVersion", "kind"});
  require_known_keys(arguments, known);
  for (const Yaml& value : arguments.members()) {
    if (value.key == "apiVersion" || value.key == "kind" || !value.present() ||
        (value.shape == Yaml::Shape::kText && value.text().empty()))
      continue;
    const auto own = std::ranges::find(renames, prefix + value.key);
    // `namespaces` is both a step of a path and a key of ours.
    if (own == renames.end() || (own - renames.begin()) % 2 == 1) {
      rename(value, prefix + value.key + ".", renames, into);
    } else if (own[1] != "-") {
      // Generated policies are full of empty lists and selectors, which mean the same as none.
      const Yaml ours = own[1].ends_with("labels") ? selector_from(value) : value;
      if (!ours.children.empty() || !ours.scalar.empty()) put(into, own[1], ours);
    }
  }
}

Yaml evictor_from(const Yaml& entry) {
  const Yaml& arguments = entry["args"];
  Yaml evictor = made_from(entry, Yaml::Shape::kMap);
  rename(arguments, "", words_in(kEvictor, " "), evictor);
  static_cast<void>(choices_in(arguments["noEvictionPolicy"], {"Preferred", "Mandatory"}));
  const Yaml& protections = arguments["podProtections"];
  Yaml protects = made_from(entry, Yaml::Shape::kList);
  bool has_old_flag = false;
  std::size_t listed = 0;
  for (const bool by_default : {true, false}) {
    std::vector<std::string> known;
    for (const Safeguard& own : kSafeguards) {
      if (own.by_default == by_default) known.emplace_back(own.name);
    }
    const Yaml& list = protections[by_default ? "defaultDisabled" : "extraEnabled"];
    const std::vector<std::string> flipped = choices_in(list, known);
    listed += flipped.size();
    for (const Safeguard& own : kSafeguards) {
      if (own.by_default != by_default) continue;
      const auto times = std::ranges::count(flipped, own.name);
      if (times > 1) list.fail(fmt::format("{} is there twice. Drop one", own.name));
      has_old_flag = has_old_flag || arguments[own.old_flag].flag();
      if (by_default != (times > 0 || arguments[own.old_flag].flag()))
        protects.children.push_back(text_from(entry, own.ours));
    }
  }
  if (has_old_flag && listed > 0)
    protections.fail("this replaces flags such as evictLocalStoragePods. Give one or the other");
  put(evictor, "protect", std::move(protects));
  Yaml classes = made_from(entry, Yaml::Shape::kList);
  for (const Yaml& own : protections["config"]["PodsWithPVC"]["protectedStorageClasses"].elements())
    classes.children.push_back(own["name"]);
  if (!classes.children.empty()) put(evictor, "storage-classes", std::move(classes));
  return evictor;
}

/// The arguments that are more than another name for one of ours.
void translate(const Yaml& arguments, Yaml& entry_config, Config& config) {
  const auto set = [&](std::string_view key, bool value) {
    put(entry_config, key, text_from(arguments, value ? "true" : "false"));
  };
  const auto set_strictness = [&](const std::vector<std::string>& given, std::string_view required,
                                  std::string_view preferred) {
    if (given.empty()) return;
    set("required", std::ranges::count(given, required) > 0);
    set("preferred", std::ranges::count(given, preferred) > 0);
  };
  set_strictness(choices_in(arguments["constraints"], {"DoNotSchedule", "ScheduleAnyway"}), "DoNotSchedule",
                 "ScheduleAnyway");
  set_strictness(arguments["nodeAffinityType"].texts(), "requiredDuringSchedulingIgnoredDuringExecution",
                 "preferredDuringSchedulingIgnoredDuringExecution");
  if (entry_config["kind"].text() == "node-affinity" && !entry_config["required"].present())
    entry_config.fail("give nodeAffinityType");
  if (!choices_in(arguments["evictionModes"], {"OnlyThresholdingResources"}).empty())
    set("only-requesters", true);

  const Yaml& metrics = arguments["metricsUtilization"];
  const std::vector<std::string> source = choices_in(metrics["source"], {"KubernetesMetrics", "Prometheus"});
  if ((source == std::vector<std::string>{"Prometheus"}) != entry_config["query"].present())
    metrics.fail("give both source: Prometheus and prometheus.query, or neither");
  if (metrics["metricsServer"].flag() && !source.empty())
    metrics.fail("give source or metricsServer, not both");
  if (metrics["metricsServer"].flag() || (!source.empty() && !entry_config["query"].present())) {
    set("measured", true);
    if (std::ranges::count(config.settings, "usage", &Config::Entry::key) == 0)
      config.set("usage", "actual", metrics);
  }
  for (Yaml& marks : entry_config.children) {
    for (Yaml& mark : marks.children) mark.key = mark.key == "MetricResource" ? "query" : mark.key;
  }
  Yaml conditions = made_from(arguments["conditions"], Yaml::Shape::kList);
  for (const Yaml& own : arguments["conditions"].elements()) {
    rename(own, "",
           words_in("type type status status reason reason minTimeSinceLastTransitionSeconds age", " "),
           conditions.children.emplace_back(made_from(own, Yaml::Shape::kMap)));
  }
  if (!conditions.children.empty()) put(entry_config, "conditions", std::move(conditions));
}

class Import {
 public:
  explicit Import(const Yaml& policy)
      : policy_(policy),
        ours_(made_from(policy, Yaml::Shape::kMap)),
        plugins_(made_from(policy, Yaml::Shape::kList)),
        filters_(plugins_) {}

  Config run() {
    if (policy_["apiVersion"].text() != "descheduler/v1alpha2" || policy_["strategies"].present()) {
      policy_.fail(
          "only apiVersion descheduler/v1alpha2 is read, as by the descheduler itself. Rewrite strategies as "
          "profiles");
    }
    note_unknown_keys(policy_,
                      "apiVersion kind metadata profiles nodeSelector maxNoOfPodsToEvictPerNode "
                      "maxNoOfPodsToEvictPerNamespace maxNoOfPodsToEvictTotal gracePeriodSeconds "
                      "evictionFailureEventNotification metricsProviders metricsCollector");
    config_.set("goal", "mend", policy_);
    config_.set_list("mend", {"none"}, policy_);
    const Yaml& total = policy_["maxNoOfPodsToEvictTotal"];
    config_.set("max-moves", total.present() ? total.text() : "1000000", total.present() ? total : policy_);
    if (const Yaml& grace = policy_["gracePeriodSeconds"]; grace.present())
      config_.set("grace-period", grace.text(), grace);
    if (const Yaml& events = policy_["evictionFailureEventNotification"]; events.flag())
      config_.warn(events, "it has no effect; failures are in evenkeel history");
    if (!policy_["nodeSelector"].text().empty()) put(ours_, "nodes", policy_["nodeSelector"]);
    put(ours_, "max-per-node", policy_["maxNoOfPodsToEvictPerNode"]);
    put(ours_, "max-per-namespace", policy_["maxNoOfPodsToEvictPerNamespace"]);
    read_providers();
    for (const Yaml& profile : policy_["profiles"].elements()) note_unknown_names(profile);
    for (const char* point : {"deschedule", "balance"}) {
      for (const Yaml& profile : policy_["profiles"].elements()) add_plugins(profile, point);
    }
    if (!filters_.children.empty()) put(ours_, "unknown-filters", filters_);
    put(ours_, "chores", plugins_);
    ours_.key = kDeschedulingKey;
    config_.sections = {ours_};
    return config_;
  }

 private:
  /// The descheduler drops these without a word, and with them whatever limit was meant.
  void note_unknown_keys(const Yaml& map, std::string_view keys) {
    const std::vector<std::string> known = words_in(keys, " ");
    for (const Yaml& member : map.members()) {
      if (std::ranges::count(known, member.key) == 0)
        config_.warn(member, "it has no effect, since " + unknown_key(member.key, known));
    }
  }

  void read_providers() {
    std::vector<std::string> sources;
    if (policy_["metricsCollector"]["enabled"].flag()) sources.emplace_back("KubernetesMetrics");
    for (const Yaml& provider : policy_["metricsProviders"].elements()) {
      if (choices_in(provider["source"], {"KubernetesMetrics", "Prometheus"}).empty())
        provider.fail("give its source");
      const std::string& source = provider["source"].text();
      if (std::ranges::count(sources, source) > 0) provider.fail("this source is given twice. Drop one");
      sources.push_back(source);
      if (source != "Prometheus") continue;
      if (provider["prometheus"]["url"].text().empty()) provider.fail("give prometheus.url");
      put(ours_, "prometheus", provider["prometheus"]["url"]);
      if (const Yaml& token = provider["prometheus"]["authToken"]; token.present())
        config_.warn(token, "evenkeel reads no Secret. Mount it, and give --prometheus-token-file");
    }
  }

  void note_unknown_names(const Yaml& profile) {
    const auto is_known = [](const std::string& name) {
      return name == kDefaultEvictor || std::ranges::count(kPlugins, name, &KnownPlugin::name) > 0;
    };
    note_unknown_keys(profile, "name pluginConfig plugins");
    note_unknown_keys(profile["plugins"],
                      "presort sort deschedule balance filter preevictionfilter preEvictionFilter");
    std::vector<std::string> warned;
    for (const Yaml& point : profile["plugins"].members()) {
      const bool filters = lower_case(point.key).ends_with("filter");
      for (const Yaml& name : point["enabled"].elements()) {
        if (is_known(name.text()) || (std::ranges::count(warned, name.text()) > 0 && !filters)) continue;
        warned.push_back(name.text());
        if (filters && std::ranges::count(filters_.children, name.text(), &Yaml::scalar) > 0) continue;
        if (filters) filters_.children.push_back(name);
        config_.warn(name, fmt::format("evenkeel does not know the plugin {}, {}", name.text(),
                                       filters ? kMayProtect : "and leaves it out"));
      }
    }
    for (const Yaml& entry : profile["pluginConfig"].elements()) {
      note_unknown_keys(entry, "name args");
      const std::string& name = entry["name"].text();
      if (is_known(name) || std::ranges::count(warned, name) > 0) continue;
      // Enabled nowhere, it may be a known one misspelt, whose limits would be lost.
      filters_.children.push_back(entry["name"]);
      config_.warn(entry, fmt::format("evenkeel does not know the plugin {}, {}", name, kMayProtect));
    }
  }

  static const Yaml& entry_for(const Yaml& profile, std::string_view name, const Yaml& otherwise) {
    const auto& entries = profile["pluginConfig"].elements();
    const auto own =
        std::ranges::find_if(entries, [&](const Yaml& entry) { return entry["name"].text() == name; });
    return own == entries.end() ? otherwise : *own;
  }

  void add_plugins(const Yaml& profile, std::string_view point) {
    const Yaml unconfigured = made_from(profile, Yaml::Shape::kMap);
    const Yaml evictor = evictor_from(entry_for(profile, kDefaultEvictor, unconfigured));
    for (const Yaml& name : profile["plugins"][point]["enabled"].elements()) {
      const auto* plugin = std::ranges::find(kPlugins, name.text(), &KnownPlugin::name);
      if (plugin == kPlugins.end()) continue;
      if (plugin->point != point)
        name.fail(fmt::format("{} belongs under {}. Move it there", plugin->name, plugin->point));
      const Yaml& entry = entry_for(profile, plugin->name, unconfigured);
      Yaml entry_config = made_from(entry, Yaml::Shape::kMap);
      put(entry_config, "kind", text_from(entry, plugin->kind));
      rename(
          entry["args"], "",
          words_in(fmt::format("{}{}", plugin->kind.ends_with("use") ? kUse : kScope, plugin->renames), " "),
          entry_config);
      translate(entry["args"], entry_config, config_);
      put(entry_config, "evictor", evictor);
      plugins_.children.push_back(std::move(entry_config));
    }
  }

  const Yaml& policy_;
  Config config_{"a DeschedulerPolicy"};
  Yaml ours_;
  Yaml plugins_;
  Yaml filters_;
};

/// The policies among the documents, and in their ConfigMaps, as in what `helm template` prints.
void find_policies(const std::vector<Yaml>& documents, std::vector<Yaml>& found) {
  for (const Yaml& document : documents) {
    if (document.shape != Yaml::Shape::kMap || document["kind"].shape != Yaml::Shape::kText) continue;
    const std::string& kind = document["kind"].text();
    if (kind == "DeschedulerPolicy") found.push_back(document);
    if (kind.ends_with("List")) find_policies(document["items"].elements(), found);
    if (kind != "ConfigMap") continue;
    for (const Yaml& entry : document["data"].members()) {
      if (entry.text().find("DeschedulerPolicy") != std::string::npos)
        find_policies(io::parse_embedded_yaml(entry), found);
    }
  }
}

}  // namespace

std::optional<Config> import_descheduler(const std::vector<Yaml>& documents) {
  std::vector<Yaml> policies;
  find_policies(documents, policies);
  if (policies.size() > 1) policies[1].fail("a second policy starts here. Give one in a file");
  if (policies.empty()) return std::nullopt;
  return Import(policies.front()).run();
}

}  // namespace evenkeel::kubernetes
