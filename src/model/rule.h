#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/ids.h"
#include "model/labels.h"

/// The few kinds of constraint into which every platform's placement rules are lowered: filters on nodes,
/// rules over groups of workloads, and disruption budgets.
namespace evenkeel {

enum class FilterKind : std::uint8_t {
  kPlacement,  ///< Selectors, required node affinity and HA groups.
  kTaint,
  kHardware,  ///< What the node can reach or run: volumes, threads.
  kPin,       ///< A list of nodes, to which house rules may add.
};

/// The nodes on which a workload may arrive, as far as one cause is concerned.
struct Filter {
  FilterKind kind = FilterKind::kPlacement;
  std::string words;  ///< A noun phrase: "node selector disk=ssd".
  NodeSet allowed;
  /// If set, a node that does not exist yet passes if any of these selects its labels.
  std::optional<std::vector<Selector>> selectors;
  /// The workload's data is on these nodes, and is lost with the last of them.
  bool holds_data = false;

  bool operator==(const Filter&) const = default;
};

inline constexpr std::int32_t kNoDomain = -1;

/// A division of the nodes into domains, such as zones or single hosts.
struct Topology {
  std::string name;
  Table<NodeId, std::int32_t> domain;

  bool operator==(const Topology&) const = default;
};

enum class RuleKind : std::uint8_t {
  /// Throughout: no bound workload shares a domain with another that is counted.
  kApart,
  /// On arrival: a bound workload needs a counted one in its domain, unless it is the first.
  kNear,
  /// On arrival: the domain's count may pass the lowest by `max_skew` at most.
  kSpread,
  /// At the end: all members share a domain.
  kTogether,
};

/// A rule over a group of workloads. Each profile says whether the rule binds it, counts it, or both.
struct Rule {
  RuleKind kind = RuleKind::kApart;
  std::string words;  ///< A noun phrase: "anti-affinity group db".
  TopologyId topology{};
  /// Zero for a hard rule; otherwise how strongly it is preferred, up to 100.
  std::int32_t preference = 0;
  /// Users made this group themselves, so `status` lists it.
  bool listed = false;
  /// An apart rule that becomes "as evenly as can be" when its members outnumber the open nodes.
  bool yields_when_crowded = false;

  std::int32_t max_skew = 1;
  std::int32_t min_domains = 1;
  /// A spread leaves closed nodes out of its domains and counts.
  bool skips_closed_nodes = false;

  [[nodiscard]] bool hard() const { return preference == 0; }
  bool operator==(const Rule&) const = default;
};

struct Membership {
  RuleId rule{};
  bool bound = false;
  bool counted = false;

  auto operator<=>(const Membership&) const = default;
};

/// How many of its workloads one wave may move.
struct Budget {
  std::string words;
  std::int32_t per_wave = 0;

  bool operator==(const Budget&) const = default;
};

}  // namespace evenkeel
