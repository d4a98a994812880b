#include "planner/fleet/spares.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace evenkeel::planner {
namespace {

class Siting {
 public:
  Siting(const Cluster& cluster, const Market& market, const FleetWishes& wishes,
         const std::set<const MachineType*>& types)
      : cluster_(cluster), market_(market), wishes_(wishes), types_(types) {}

  SitedFleet run(Purchase purchase) && {
    std::ranges::stable_sort(purchase.nodes, std::greater{},
                             [](const BoughtNode& node) { return node.offer->price; });
    for (BoughtNode& node : purchase.nodes) add(std::move(node), std::nullopt);
    first_spare_ = fleet_.nodes.size();
    std::map<std::string, std::vector<std::size_t>> losses;
    for (std::size_t at = 0; at < first_spare_; ++at) {
      // If each node has as many spares as may be lost at once, any such loss leaves one for each.
      for (std::int64_t spare = 0; spare < wishes_.survives_nodes; ++spare)
        losses[fmt::format("{:07}", at)].push_back(at);
      if (!wishes_.survives_label.empty()) losses[site(fleet_.nodes[at].model)].push_back(at);
    }
    std::set<std::size_t> uncovered;
    for (const auto& [name, nodes] : losses) {
      std::set<std::size_t> taken;
      const std::optional<std::string> lost = wishes_.survives_nodes > 0 ? std::nullopt : std::optional(name);
      for (const std::size_t at : nodes) {
        if (!cover(at, lost, taken)) uncovered.insert(at);
      }
    }
    if (!uncovered.empty()) {
      fleet_.notes.push_back(fmt::format(
          "The work of {} would not survive, since no other node that can be had would take it all.",
          count_of(std::ssize(uncovered), "node")));
    }
    return std::move(fleet_);
  }

 private:
  [[nodiscard]] std::string site(NodeId model) const {
    return site_of(cluster_.nodes[model], wishes_.survives_label);
  }

  /// Returns the model in the site that has the least so far, other than the lost one.
  [[nodiscard]] std::optional<NodeId> model_for(const Offer& offer, const std::optional<std::string>& lost) {
    std::optional<NodeId> best;
    for (const NodeId model : offer.models) {
      if ((offer.type == nullptr && used_.contains(model)) || site(model) == lost) continue;
      if (!best || spent_[site(model)] < spent_[site(*best)]) best = model;
    }
    return best;
  }

  bool add(BoughtNode node, const std::optional<std::string>& lost) {
    const std::optional<NodeId> model = model_for(*node.offer, lost);
    if (!model) return false;
    used_.insert(*model);
    spent_[site(*model)] += node.offer->price;
    fleet_.nodes.push_back({std::move(node), *model});
    return true;
  }

  /// Finds or adds a spare for one node. Work leaves its zone only if that is lost.
  bool cover(std::size_t at, const std::optional<std::string>& lost, std::set<std::size_t>& taken) {
    const BoughtNode node = fleet_.nodes[at].node;
    const auto holds_all = [&](const Offer& offer, const BoughtNode& work) {
      return offer.has_room_for(work.load) && std::ranges::all_of(work.items, [&](const FleetItem* item) {
               return offer.takes[lost ? item->loose_needs : item->needs];
             });
    };
    for (std::size_t spare = first_spare_; spare < fleet_.nodes.size(); ++spare) {
      const SitedNode& own = fleet_.nodes[spare];
      if (site(own.model) != lost && holds_all(*own.node.offer, node) && taken.insert(spare).second)
        return true;
    }
    // A spare that is large enough for any node serves them all.
    BoughtNode largest = node;
    for (std::size_t other = 0; other < first_spare_ && !lost; ++other) {
      if (fleet_.nodes[other].node.offer->takes == node.offer->takes)
        std::ranges::transform(largest.load, fleet_.nodes[other].node.load, largest.load.begin(),
                               std::ranges::max);
    }
    for (const BoughtNode& work : {largest, node}) {
      for (const Offer& offer : market_.offers) {
        if ((!types_.empty() && !types_.contains(offer.type)) || !holds_all(offer, work) ||
            !add({&offer}, lost))
          continue;
        taken.insert(fleet_.nodes.size() - 1);
        return true;
      }
    }
    return false;
  }

  const Cluster& cluster_;
  const Market& market_;
  const FleetWishes& wishes_;
  const std::set<const MachineType*>& types_;
  SitedFleet fleet_;
  std::size_t first_spare_ = 0;
  std::set<NodeId> used_;
  std::map<std::string, Money> spent_;
};

}  // namespace

SitedFleet site_nodes(const Cluster& cluster, const Market& market, Purchase purchase,
                      const FleetWishes& wishes, const std::set<const MachineType*>& types) {
  return Siting(cluster, market, wishes, types).run(std::move(purchase));
}

}  // namespace evenkeel::planner
