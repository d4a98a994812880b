#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"
#include "model/questions/prices.h"

/// House rules are the operator's own rules for a cluster. They are written into the model before planning,
/// so the planner and the checker treat them like the platform's.
namespace evenkeel {

/// The keys under which a workload's tags and pool appear among its labels.
inline constexpr std::string_view kTagPrefix = "tag/";
inline constexpr std::string_view kPoolLabel = "pool";

/// A workload is chosen if `labels` selects it and, where any of the lists is given, one entry matches.
struct WorkloadSelector {
  /// Names, with or without their prefix, or aliases, in which `*` stands for any text.
  std::vector<std::string> names;
  std::vector<std::string> tags;
  std::vector<std::string> pools;
  std::string labels;

  bool operator==(const WorkloadSelector&) const = default;
};

enum class HouseRuleKind : std::uint8_t { kApart, kTogether, kPin, kIgnore, kAllow };

struct HouseRule {
  HouseRuleKind kind = HouseRuleKind::kApart;
  std::string name;
  WorkloadSelector workloads;
  /// The nodes of a pin, as patterns.
  std::vector<std::string> nodes;
  /// A rule that is not strict is only preferred.
  bool strict = true;
  /// The protections that a rule of the kind `allow` lifts.
  std::vector<ProtectionKind> allow;

  bool operator==(const HouseRule&) const = default;
};

struct Reserve {
  /// An empty name stands for every node that has no reserve of its own in this resource.
  std::string node;
  std::string resource;
  Amount amount = 0;

  bool operator==(const Reserve&) const = default;
};

/// What the operator says about a cluster, besides what the platform does.
struct HouseRules {
  std::vector<HouseRule> rules;
  /// These nodes are drained for as long as they are listed, and left unmarked.
  std::vector<std::string> maintenance;
  /// These nodes are treated as if they and their work did not exist.
  std::vector<std::string> ignored_nodes;
  std::vector<Reserve> reserves;
  /// The most that may be configured on a node, in percent of its size. Zero means no limit.
  std::int64_t cpu_overcommit = 0;
  std::int64_t memory_overcommit = 0;
  /// Prices make no plan legal or illegal, so a saved plan leaves them out.
  Prices prices;

  bool operator==(const HouseRules&) const = default;
};

/// Writes the house rules into the model, as the platform's own rules are. Throws PolicyError for a bad
/// selector.
void impose(const HouseRules& house, Cluster& cluster);

/// The workloads that the selector chooses. Those that run on every node are never among them.
[[nodiscard]] std::vector<WorkloadId> chosen(const Cluster& cluster, const WorkloadSelector& selector);

/// Whether the whole text matches the pattern, in which `*` stands for any text.
[[nodiscard]] bool matches_pattern(std::string_view pattern, std::string_view text);

}  // namespace evenkeel
