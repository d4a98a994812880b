#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/planning_context.h"
#include "model/questions/answers.h"

/// The question of `size` in numbers: the work as items, and the nodes that can be had as offers.
namespace evenkeel::planner {

/// An item's part in a rule by host.
struct HostRule {
  RuleId rule{};
  std::int32_t bound = 0;
  std::int32_t counted = 0;
  /// The most counted members that a node may hold under a spread. It is zero for an apart rule.
  std::int32_t most = 0;
};

/// Workloads that must share a node.
struct FleetItem {
  std::vector<WorkloadId> workloads;
  std::vector<Amount> demand;
  /// These index Offer::takes. The second leaves the item free to go to any zone.
  std::size_t needs = 0;
  std::size_t loose_needs = 0;
  std::vector<HostRule> rules;
};

struct Offer {
  /// A new node may resemble any of these. Without a type, these are the nodes, and each can be had once.
  std::vector<NodeId> models;
  const MachineType* type = nullptr;
  Money price = 0;
  /// What is left after the per-node workloads, within `--max-load`.
  std::vector<Amount> room;
  std::vector<bool> takes;

  [[nodiscard]] bool has_room_for(std::span<const Amount> load) const;
  [[nodiscard]] bool holds(const FleetItem& item) const {
    return takes[item.needs] && has_room_for(item.demand);
  }
  /// Whether the other offer is never needed where this one can be had.
  [[nodiscard]] bool is_as_good_as(const Offer& other) const;
};

struct Market {
  /// Some offer holds each item.
  std::vector<FleetItem> items;
  /// The same work as single workloads, free of all that was only chosen for it. Bounds rest on these.
  std::vector<FleetItem> loose_items;
  /// The cheapest come first.
  std::vector<Offer> offers;
  std::vector<Fate> unplaced;
  std::vector<RuleId> left_broken;
  /// If this is false, every offer costs one unit.
  bool is_priced = true;
};

/// The offers are the types of the policy's catalogue, or else today's nodes. Throws PolicyError if the
/// wishes leave no type.
[[nodiscard]] Market market_for(const PlanningContext& context, const FleetWishes& wishes);

/// The value that tells where a node stands: that of `label`, or if that is empty, of its zone.
[[nodiscard]] std::string site_of(const Node& node, std::string_view label);

}  // namespace evenkeel::planner
