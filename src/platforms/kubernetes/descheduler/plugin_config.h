#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/names.h"

/// What a descheduler's policy asks for, in our own terms. Times are in seconds.
namespace evenkeel::kubernetes {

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

/// Which pods a chore may take.
struct Evictor {
  std::vector<Protected> protects{Protected::kLocalStorage, Protected::kDaemonSets,
                                  Protected::kSystemCritical, Protected::kFailedBare};
  /// If there are any, only claims of these classes protect.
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

/// As a pod has it, or as a chore asks for it, where an empty text matches any.
struct Condition {
  std::string type;
  std::string status;
  std::string reason;
  /// In a pod, when it last changed. In a chore, how long ago that must be.
  std::optional<std::int64_t> time;

  bool operator==(const Condition&) const = default;
};

/// The name under which a query's figure stands among the resources.
inline constexpr std::string_view kQueried = "query";

struct PluginConfig {
  PluginKind kind = PluginKind::kDuplicates;
  Evictor evictor;
  /// An empty list of those to include means all.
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

  /// Which spreads, node affinities or taints count.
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

struct Descheduling {
  std::vector<PluginConfig> plugins;
  Selector nodes;
  std::int64_t most_per_node = kAnyNumber;
  std::int64_t most_per_namespace = kAnyNumber;
  std::string prometheus;
  /// They would protect pods in ways that evenkeel cannot know, so it may plan but not act.
  std::vector<std::string> unknown_filters;

  bool operator==(const Descheduling&) const = default;
};

}  // namespace evenkeel::kubernetes
