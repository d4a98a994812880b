#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

constexpr std::int32_t kSoftTaintWeight = 100;

}  // namespace

TaintFilters taint_filters(Lowering& lowering, bool with_cordon) {
  std::set<Taint> taints;
  for (const NodeRecord* node : lowering.nodes) taints.insert(node->taints.begin(), node->taints.end());
  TaintFilters filters;
  for (const Taint& taint : taints) {
    if (taint.key == kCordonTaint && !with_cordon) continue;
    const std::string words =
        fmt::format("taint {}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value, taint.effect);
    filters.emplace_back(taint, lowering.filter(FilterKind::kTaint, words, [&](NodeId node) {
      return std::ranges::count(lowering.nodes[node]->taints, taint) == 0;
    }));
  }
  return filters;
}

const Toleration* toleration_of(const PodShape& shape, const Taint& taint) {
  const auto found = std::ranges::find_if(shape.tolerations, [&](const Toleration& toleration) {
    return (toleration.effect.empty() || toleration.effect == taint.effect) &&
           (toleration.key.empty() || toleration.key == taint.key) &&
           (toleration.any_value || toleration.value == taint.value);
  });
  return found == shape.tolerations.end() ? nullptr : &*found;
}

bool tolerates(const PodShape& shape, const Taint& taint) { return toleration_of(shape, taint) != nullptr; }

void add_node_rules(Lowering& lowering, const PodShape& shape, const TaintFilters& taints, Profile& profile) {
  if (shape.per_node) return;
  lowering.count_pairs(taints.size());
  if (!shape.node_selector.empty()) {
    profile.filters.push_back(
        lowering.terms_filter(FilterKind::kPlacement, "node selector", {{.labels = shape.node_selector}}));
  }
  if (shape.node_affinity) {
    profile.filters.push_back(
        lowering.terms_filter(FilterKind::kPlacement, "node affinity", *shape.node_affinity));
  }
  for (const auto& [term, weight] : shape.preferred_nodes) {
    profile.preferences.push_back(
        {lowering.terms_filter(FilterKind::kPlacement, "node affinity", {term}), weight});
  }
  for (const auto& [taint, filter] : taints) {
    if (tolerates(shape, taint)) continue;
    if (taint.effect == "PreferNoSchedule") {
      profile.preferences.push_back({filter, kSoftTaintWeight});
    } else {
      profile.filters.push_back(filter);
    }
  }
}

void lower_node_rules(Lowering& lowering) {
  // A cordon is the node's closure, not a rule that its pods break.
  const auto taints = taint_filters(lowering, false);
  for (const ProfileId id : lowering.shapes.ids())
    add_node_rules(lowering, *lowering.shapes[id], taints, lowering.cluster.profiles[id]);
}

}  // namespace evenkeel::kubernetes
