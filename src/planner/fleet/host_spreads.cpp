#include "planner/fleet/host_spreads.h"

#include <algorithm>
#include <map>
#include <optional>

namespace evenkeel::planner {
namespace {

/// By spread, how many members it counts.
using Totals = std::map<RuleId, std::int32_t>;

/// Leaves out the spreads that one node could hold, and those that count per-node workloads too.
Totals spreads_of(const Cluster& cluster, const std::vector<FleetItem>& items) {
  Totals totals;
  for (const FleetItem& item : items) {
    for (const HostRule& own : item.rules) {
      if (own.most > 0) totals[own.rule] += own.counted;
    }
  }
  std::erase_if(totals,
                [&](const auto& entry) { return entry.second <= cluster.rules[entry.first].max_skew; });
  for (const Profile& profile : cluster.profiles) {
    if (!profile.per_node && !profile.intended_node) continue;
    for (const Membership& own : profile.memberships) totals.erase(own.rule);
  }
  return totals;
}

/// Returns the items with the limits that would spread each rule's members over so many nodes.
std::vector<FleetItem> spread_over(std::vector<FleetItem> items, const Totals& totals, std::int32_t nodes) {
  for (FleetItem& item : items) {
    for (HostRule& own : item.rules) {
      if (const auto total = totals.find(own.rule); total != totals.end())
        own.most = std::max(own.most, (total->second + nodes - 1) / nodes);
    }
  }
  return items;
}

std::int32_t counted_in(const FleetItem& item, RuleId rule) {
  const auto own = std::ranges::find(item.rules, rule, &HostRule::rule);
  return own == item.rules.end() ? 0 : own->counted;
}

/// Moves members from the fullest nodes of a spread to the emptiest, which become larger where they must.
class Leveller {
 public:
  Leveller(const Cluster& cluster, std::vector<Supply> supplies, Purchase& purchase)
      : cluster_(cluster), supplies_(std::move(supplies)), nodes_(purchase.nodes) {
    for (const BoughtNode& node : nodes_) --left_of(node.offer);
  }

  /// Returns whether every spread holds in the end.
  bool level(const Totals& totals) {
    for (const auto& [rule, total] : totals) {
      for (std::int32_t moves = 0; moves < total && !holds(rule); ++moves) {
        if (!shift_one(rule)) return false;
      }
    }
    return std::ranges::all_of(totals | std::views::keys, [&](RuleId rule) { return holds(rule); });
  }

 private:
  std::int64_t& left_of(const Offer* offer) {
    return std::ranges::find(supplies_, offer, &Supply::offer)->left;
  }

  /// Returns the count and the position of each node that may lie in the rule's topology, the emptiest first.
  [[nodiscard]] std::vector<std::pair<std::int32_t, std::size_t>> counts_of(RuleId rule) const {
    const Topology& topology = cluster_.topologies[cluster_.rules[rule].topology];
    std::vector<std::pair<std::int32_t, std::size_t>> counts;
    for (std::size_t at = 0; at < nodes_.size(); ++at) {
      if (std::ranges::all_of(nodes_[at].offer->models,
                              [&](NodeId id) { return topology.domain[id] == kNoDomain; }))
        continue;
      counts.emplace_back(0, at);
      for (const FleetItem* item : nodes_[at].items) counts.back().first += counted_in(*item, rule);
    }
    std::ranges::sort(counts);
    return counts;
  }

  [[nodiscard]] bool holds(RuleId rule) const {
    const auto counts = counts_of(rule);
    if (counts.empty()) return true;
    const std::int32_t lowest =
        std::ssize(counts) < cluster_.rules[rule].min_domains ? 0 : counts.front().first;
    return counts.back().first - lowest <= cluster_.rules[rule].max_skew;
  }

  bool shift_one(RuleId rule) {
    const auto counts = counts_of(rule);
    if (counts.back().first - counts.front().first < 2) return false;
    BoughtNode& from = nodes_[counts.back().second];
    BoughtNode& to = nodes_[counts.front().second];
    for (const FleetItem* item : from.items) {
      if (counted_in(*item, rule) != 1 || !to.welcomes(*item)) continue;
      BoughtNode larger = to;
      larger.add(*item);
      if (!resize(larger)) continue;
      to = std::move(larger);
      BoughtNode smaller{from.offer};
      for (const FleetItem* other : from.items) {
        if (other != item) smaller.add(*other);
      }
      from = std::move(smaller);
      return resize(from);
    }
    return false;
  }

  /// Gives the node the cheapest offer that holds its items. Returns false, with no change, if none does.
  bool resize(BoughtNode& node) {
    ++left_of(node.offer);
    const Offer* offer = cheapest_offer(supplies_, node.items, node.load);
    if (offer != nullptr) node.offer = offer;
    --left_of(node.offer);
    return offer != nullptr;
  }

  const Cluster& cluster_;
  std::vector<Supply> supplies_;
  std::vector<BoughtNode>& nodes_;
};

}  // namespace

Purchase buy_with_level_spreads(const Cluster& cluster, const std::vector<FleetItem>& items,
                                const std::vector<Supply>& supplies, const PurchaseEffort& effort,
                                const Stopped& stop) {
  constexpr std::int64_t kMostTries = 4;
  Purchase best = buy(pointers_to(items), supplies, effort, stop);
  const Totals totals = spreads_of(cluster, items);
  if (totals.empty()) return best;
  const std::int32_t largest = std::ranges::max(totals | std::views::values);
  PurchaseEffort share = effort;
  share.work /= 2 * kMostTries;
  // The first try has no limit, and shows how many nodes the rest of the work needs.
  std::int32_t nodes = 1;
  for (std::int64_t tries = 0; tries < kMostTries && nodes < largest && !stop(); ++tries) {
    if (best.left_over.empty() && best.price() <= effort.good_enough) break;
    const std::vector<FleetItem> freer = spread_over(items, totals, nodes);
    Purchase tried = buy(pointers_to(freer), supplies, share, stop);
    nodes = std::max(nodes + 1, static_cast<std::int32_t>(tried.nodes.size()));
    if (!tried.left_over.empty() || !Leveller(cluster, supplies, tried).level(totals) ||
        !tried.is_better_than(best))
      continue;
    for (BoughtNode& node : tried.nodes) {
      for (const FleetItem*& item : node.items) item = &items[static_cast<std::size_t>(item - freer.data())];
    }
    best = std::move(tried);
  }
  return best;
}

}  // namespace evenkeel::planner
