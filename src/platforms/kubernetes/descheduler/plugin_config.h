#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/names.h"

/// A descheduler policy in evenkeel's own terms, whether it came from a DeschedulerPolicy file or from the
/// configuration's `chores`. Times are in seconds.
namespace evenkeel::kubernetes {

/// The kinds of pod that an evictor can protect.
enum class Protected : std::uint8_t {
  kLocalStorage,
  kDaemonSets,
  kSystemCritical,
  kFailedBare,
  kClaims,
  kNoBudget,
  kDeviceClaims
};

constexpr auto names(Protected /*tag*/) {
  return spelt("local-storage", "daemon-sets", "system-critical", "failed-bare", "claims", "no-budget",
               "device-claims");
}

/// The settings of the descheduler's DefaultEvictor, which say which pods a plugin may move or evict.
struct Evictor {
  std::vector<Protected> protects{Protected::kLocalStorage, Protected::kDaemonSets,
                                  Protected::kSystemCritical, Protected::kFailedBare};
  /// If this lists any classes, only claims of those classes protect a pod.
  std::vector<std::string> storage_classes;
  std::optional<std::int64_t> priority_below;
  std::string priority_class;
  Selector labels;
  Selector namespace_labels;
  std::int64_t min_replicas = 0;
  std::optional<std::int64_t> min_age;
  bool node_fit = false;
  Selector node_fit_selector;

  bool operator==(const Evictor&) const = default;
};

enum class PluginKind : std::uint8_t {
  kDuplicates,
  kOveruse,
  kUnderuse,
  kSpread,
  kAntiAffinity,
  kNodeAffinity,
  kTaints,
  kRestarts,
  kLifetime,
  kFailed
};

constexpr auto names(PluginKind /*tag*/) {
  return spelt("duplicates", "overuse", "underuse", "spread", "anti-affinity", "node-affinity", "taints",
               "restarts", "lifetime", "failed");
}

/// A pod's condition, or a plugin's pattern for one. In a pattern, an empty text matches any.
struct Condition {
  std::string type;
  std::string status;
  std::string reason;
  /// In a pod, this is when the condition last changed. In a pattern, it is how long ago that must be at
  /// least.
  std::optional<std::int64_t> time;

  bool operator==(const Condition&) const = default;
};

/// The name under which a query's figure stands among the resources.
inline constexpr std::string_view kQueried = "query";

/// One plugin of a policy, with its arguments. Each kind of plugin uses only some of the fields.
struct PluginConfig {
  PluginKind kind = PluginKind::kDuplicates;
  Evictor evictor;
  /// An empty `namespaces` or `owner_kinds` includes all.
  std::vector<std::string> namespaces;
  std::vector<std::string> excluded_namespaces;
  std::vector<std::string> owner_kinds;
  std::vector<std::string> excluded_owner_kinds;
  Selector labels;

  std::map<std::string, Share> low;
  std::map<std::string, Share> high;
  bool around_mean = false;
  std::int64_t too_few_nodes = 0;
  std::int64_t most_per_node = kAnyNumber;
  bool measured = false;
  std::string query;
  bool only_requesters = false;

  /// These say whether hard and soft spreads, node affinities or taints count.
  bool required = true;
  bool preferred = false;
  std::vector<std::string> taints;
  std::vector<std::string> excluded_taints;

  std::int64_t restarts = 0;
  std::optional<std::int64_t> age;
  std::vector<std::string> states;
  std::vector<std::int64_t> exit_codes;
  std::vector<Condition> conditions;
  bool init_containers = false;
  bool ephemeral_containers = false;

  [[nodiscard]] bool evicts() const { return kind >= PluginKind::kRestarts; }
  bool operator==(const PluginConfig&) const = default;
};

/// A whole descheduler policy.
struct Descheduling {
  std::vector<PluginConfig> plugins;
  Selector nodes;
  std::int64_t most_per_node = kAnyNumber;
  std::int64_t most_per_namespace = kAnyNumber;
  std::string prometheus;
  /// Names the policy's filter plugins that evenkeel does not know. They might protect any pod, so with one
  /// of them evenkeel plans but does not act.
  std::vector<std::string> unknown_filters;

  bool operator==(const Descheduling&) const = default;
};

}  // namespace evenkeel::kubernetes
