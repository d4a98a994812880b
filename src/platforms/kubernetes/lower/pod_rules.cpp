#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

/// Which nodes a topology covers, and by which label it divides them.
struct Division {
  std::string key;
  std::vector<std::string> also_needs;
  std::vector<FilterId> filters;

  auto operator<=>(const Division&) const = default;
};

std::string describe(std::string_view what, const PodTerm& term) {
  const PodQuery& pods = term.pods;
  std::vector<std::string> places = pods.namespaces;
  if (pods.namespace_selector) places.push_back("namespaces matching " + describe(*pods.namespace_selector));
  return fmt::format("{} {} in {} by {}", what, pods.selector ? describe(*pods.selector) : "nothing",
                     join(places, " and "), term.topology_key);
}

class PodRules {
 public:
  PodRules(Lowering& lowering, const PodIndex& pods) : lowering_(lowering), pods_(pods) {}

  void add(ProfileId profile) {
    const PodShape& shape = *lowering_.shapes[profile];
    for (const PodTerm& term : shape.anti_affinity) {
      bind(profile, affinity_rule(RuleKind::kApart, "anti-affinity to", term), {term.pods});
    }
    // A pod satisfies a required affinity only by matching all of the required terms.
    std::vector<PodQuery> required;
    for (const PodTerm& term : shape.affinity) {
      if (term.weight == 0) required.push_back(term.pods);
    }
    for (const PodTerm& term : shape.affinity) {
      bind(profile, affinity_rule(RuleKind::kNear, "affinity to", term),
           term.weight == 0 ? required : std::vector{term.pods});
    }
    for (const SpreadConstraint& spread : shape.spread) {
      bind(profile, spread_rule(profile, spread), {spread.term.pods});
    }
  }

 private:
  Rule affinity_rule(RuleKind kind, std::string_view what, const PodTerm& term) {
    return {.kind = kind,
            .words = describe(what, term),
            .topology = topology({term.topology_key}),
            .preference = term.weight,
            .listed = true};
  }

  Rule spread_rule(ProfileId profile, const SpreadConstraint& spread) {
    const PodShape& shape = *lowering_.shapes[profile];
    Division division{spread.term.topology_key};
    for (const SpreadConstraint& other : shape.spread) {
      if ((other.term.weight == 0) == (spread.term.weight == 0)) {
        division.also_needs.push_back(other.term.topology_key);
      }
    }
    for (const FilterId id : lowering_.cluster.profiles[profile].filters) {
      const FilterKind kind = lowering_.cluster.filters[id].kind;
      if ((kind == FilterKind::kPlacement && spread.honours_affinity) ||
          (kind == FilterKind::kTaint && spread.honours_taints)) {
        division.filters.push_back(id);
      }
    }
    const Taint cordon{.key = std::string(kCordonTaint), .effect = "NoSchedule"};
    return {.kind = RuleKind::kSpread,
            .words = fmt::format("{} with skew {}", describe("spread of", spread.term), spread.max_skew),
            .topology = topology(division),
            .preference = spread.term.weight,
            .max_skew = spread.max_skew,
            .min_domains = spread.min_domains,
            .skips_closed_nodes = spread.honours_taints && !tolerates(shape, cordon)};
  }

  void bind(ProfileId profile, Rule rule, const std::vector<PodQuery>& queries) {
    if (rule.hard() && std::ranges::any_of(queries, [&](const auto& q) { return pods_.unanswerable(q); })) {
      lowering_.protect(profile, ProtectionKind::kUnjudged,
                        "its affinity selects namespaces that are not in the input");
    }
    const auto [at, fresh] = rules_.try_emplace(
        {rule.words, rule.topology, rule.preference, rule.min_domains, rule.skips_closed_nodes, queries});
    if (fresh) {
      const bool spread = rule.kind == RuleKind::kSpread;
      at->second = lowering_.cluster.rules.add(std::move(rule));
      for (const ProfileId other : pods_.matching(queries.front())) {
        if (spread && lowering_.shapes[other]->terminating) continue;
        if (std::ranges::all_of(queries,
                                [&](const PodQuery& query) { return pods_.matches(query, other); })) {
          lowering_.enrol(other, {.rule = at->second, .counted = true});
        }
      }
    }
    lowering_.enrol(profile, {.rule = at->second, .bound = true});
  }

  TopologyId topology(const Division& division) {
    const auto [at, fresh] = topologies_.try_emplace(division);
    if (!fresh) return at->second;
    Cluster& cluster = lowering_.cluster;
    lowering_.count_pairs(cluster.nodes.size());
    Topology made{.name = division.key};
    std::map<std::string, std::int32_t> domains;
    for (const NodeId node : cluster.nodes.ids()) {
      const Labels& labels = cluster.nodes[node].labels;
      const std::string* value = find_label(labels, division.key);
      const bool covered = value != nullptr &&
                           std::ranges::all_of(division.also_needs,
                                               [&](const auto& key) { return find_label(labels, key); }) &&
                           std::ranges::all_of(division.filters, [&](FilterId id) {
                             return cluster.filters[id].allowed[node];
                           });
      made.domain.add(covered ? domains.try_emplace(*value, std::ssize(domains)).first->second : kNoDomain);
    }
    return at->second = cluster.topologies.add(std::move(made));
  }

  using RuleKey =
      std::tuple<std::string, TopologyId, std::int32_t, std::int32_t, bool, std::vector<PodQuery>>;

  Lowering& lowering_;
  const PodIndex& pods_;
  std::map<RuleKey, RuleId> rules_;
  std::map<Division, TopologyId> topologies_;
};

bool clash(const Exclusive& a, const Exclusive& b) {
  return !(a.shareable && b.shareable) && (a.variant.empty() || b.variant.empty() || a.variant == b.variant);
}

/// Adds an apart rule for each way of using a host port or disk. It binds the pods that use it that way, and
/// counts those whose use clashes with theirs.
void lower_exclusives(Lowering& lowering) {
  std::map<std::string, std::map<Exclusive, std::vector<ProfileId>>> users;
  for (const ProfileId profile : lowering.shapes.ids()) {
    for (const Exclusive& use : lowering.shapes[profile]->exclusives) users[use.what][use].push_back(profile);
  }
  for (const auto& [what, uses] : users) {
    for (const auto& [use, profiles] : uses) {
      const RuleId rule = lowering.cluster.rules.add(
          {.words = use.variant.empty() ? what : what + " on " + use.variant, .topology = kHosts});
      for (const ProfileId profile : profiles) lowering.enrol(profile, {.rule = rule, .bound = true});
      for (const auto& [other, others] : uses) {
        if (!clash(use, other)) continue;
        for (const ProfileId profile : others) lowering.enrol(profile, {.rule = rule, .counted = true});
      }
    }
  }
}

}  // namespace

void lower_pod_rules(Lowering& lowering, const PodIndex& pods) {
  PodRules rules(lowering, pods);
  for (const ProfileId profile : lowering.shapes.ids()) rules.add(profile);
  lower_exclusives(lowering);
}

}  // namespace evenkeel::kubernetes
