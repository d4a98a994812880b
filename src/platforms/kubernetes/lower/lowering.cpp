#include "platforms/kubernetes/lower/lowering.h"

#include <algorithm>

#include "base/text.h"
#include "io/limits.h"

namespace evenkeel::kubernetes {
namespace {

Unit unit_of(std::string_view resource) {
  if (resource == "cpu") return Unit::kMillicores;
  const bool bytes =
      resource == "memory" || resource == "ephemeral-storage" || resource.starts_with("hugepages-");
  return bytes ? Unit::kBytes : Unit::kCount;
}

}  // namespace

ResourceId Lowering::resource(const std::string& name, Amount absent) {
  if (const auto known = cluster.find_resource(name)) return *known;
  io::require_at_most(cluster.resources.size() + 1, io::kMostResources, "kinds of resource");
  for (Node& node : cluster.nodes) node.capacity.add(absent);
  return cluster.resources.add({.name = name, .unit = unit_of(name)});
}

void Lowering::protect(ProfileId profile, ProtectionKind kind, std::string words) {
  auto& protections = cluster.profiles[profile].protections;
  Protection protection{kind, std::move(words)};
  if (std::ranges::find(protections, protection) == protections.end()) {
    protections.push_back(std::move(protection));
  }
}

void Lowering::count_pairs(std::size_t more) {
  io::require_at_most(pairs += more, io::kMostPairs, "pairs of a rule and a node or a kind of pod");
}

void Lowering::enrol(ProfileId profile, Membership membership) {
  auto& memberships = cluster.profiles[profile].memberships;
  count_pairs(1 + memberships.size());
  const auto known = std::ranges::find(memberships, membership.rule, &Membership::rule);
  if (known == memberships.end()) {
    memberships.push_back(membership);
    return;
  }
  known->bound = known->bound || membership.bound;
  known->counted = known->counted || membership.counted;
}

FilterId Lowering::terms_filter(FilterKind kind, std::string_view what, const NodeTerms& terms) {
  std::vector<std::string> alternatives;
  for (const NodeTerm& term : terms) {
    Selector both = term.labels;
    both.insert(both.end(), term.name.begin(), term.name.end());
    alternatives.push_back(describe(both));
  }
  const std::string words =
      std::string(what) + " " + (terms.empty() ? "nothing" : join(alternatives, " or "));
  const FilterId made = filter(kind, words, [&](NodeId id) {
    const Node& node = cluster.nodes[id];
    return std::ranges::any_of(terms, [&](const NodeTerm& term) {
      return selects(term.labels, node.labels) &&
             std::ranges::all_of(term.name,
                                 [&](const Requirement& field) { return holds(field, &node.name); });
    });
  });
  auto& selectors = cluster.filters[made].selectors;
  if (selectors) return made;
  selectors.emplace();
  for (const NodeTerm& term : terms) {
    // A new node has none of the names that a term lists.
    if (std::ranges::count(term.name, Match::kIn, &Requirement::match) == 0)
      selectors->push_back(term.labels);
  }
  return made;
}

}  // namespace evenkeel::kubernetes
