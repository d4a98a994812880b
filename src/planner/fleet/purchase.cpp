#include "planner/fleet/purchase.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace evenkeel::planner {
namespace {

/// So few items are split among nodes in every possible way: a whole question, and the end of a dive.
constexpr std::size_t kFewForWhole = 13;
constexpr std::size_t kFewForRest = 8;
/// So many items of a shape are tried for a place that rules by host may deny them.
constexpr std::size_t kMostCandidates = 200;
constexpr search::Work kWorkPerProgramme = 150 * search::kMillion;
/// A kind of node is left out of later programmes if the best load for it is worth less of its price than
/// this.
constexpr double kLeastWorth = 0.88;

class Buyer {
 public:
  Buyer(std::vector<Supply> supplies, std::uint64_t seed, const Stopped& stop)
      : supplies_(std::move(supplies)), random_(seed), stop_(stop) {
    promising_.resize(supplies_.size());
    std::iota(promising_.begin(), promising_.end(), 0);
  }

  Purchase run(const FleetItems& items, const PurchaseEffort& effort) {
    Purchase best;
    if (items.size() <= kFewForWhole && split_exactly(items, best)) return best;
    best = dive(items, std::numeric_limits<Money>::max());
    work_ = 0;
    // A small fleet has few sets of nodes to give back, so more tries would only repeat themselves.
    const std::size_t patience = 30 + 4 * best.nodes.size() * best.nodes.size();
    for (std::size_t tries = 0; tries < patience && work_ < effort.work && !stop_() &&
                                best.nodes.size() > 1 && best.price() > effort.good_enough;) {
      const search::Work before = work_;
      const Money price = best.price();
      rebuy_some(best);
      tries = best.price() < price ? 0 : tries + 1;
      effort.signals->work += work_ - before;
    }
    return best;
  }

 private:
  Supply& supply_of(const Offer* offer) { return *std::ranges::find(supplies_, offer, &Supply::offer); }

  /// Returns false, having bought nothing, if the cheapest split needs more nodes of a kind than are left.
  bool split_exactly(const FleetItems& items, Purchase& purchase) {
    constexpr Money kImpossible = std::numeric_limits<Money>::max() / 4;
    const std::size_t sets = std::size_t{1} << items.size();
    std::vector<BoughtNode> alone(sets);
    std::vector<std::pair<Money, std::size_t>> best(sets, {kImpossible, 0});
    best.front().first = 0;
    for (std::size_t set = 1; set < sets; ++set) {
      const std::size_t rest = set & (set - 1);
      const FleetItem& item = *items[static_cast<std::size_t>(std::countr_zero(set))];
      if ((rest == 0 || alone[rest].offer != nullptr) && alone[rest].welcomes(item)) {
        alone[set] = alone[rest];
        alone[set].add(item);
        alone[set].offer = cheapest_offer(supplies_, alone[set].items, alone[set].load);
      }
      for (std::size_t others = rest;; others = (others - 1) & rest) {
        const std::size_t node = set ^ rest ^ others;
        if (alone[node].offer != nullptr)
          best[set] = std::min(best[set], {alone[node].offer->price + best[set ^ node].first, node});
        if (others == 0) break;
      }
    }
    work_ += static_cast<search::Work>(sets * (200 + supplies_.size()));
    if (best.back().first >= kImpossible) return false;
    std::vector<BoughtNode> nodes;
    for (std::size_t set = sets - 1; set != 0; set ^= best[set].second)
      nodes.push_back(alone[best[set].second]);
    for (const BoughtNode& node : nodes) {
      if (std::ranges::count(nodes, node.offer, &BoughtNode::offer) > supply_of(node.offer).left)
        return false;
    }
    for (BoughtNode& node : nodes) {
      --supply_of(node.offer).left;
      purchase.nodes.push_back(std::move(node));
    }
    return true;
  }

  /// Moves one item of a shape into the node, and returns whether any fitted.
  static bool take_one(FleetItems& shape, BoughtNode& node) {
    std::vector<Amount> load;
    for (std::size_t tried = 1; tried <= std::min(shape.size(), kMostCandidates); ++tried) {
      const FleetItem*& item = shape[shape.size() - tried];
      if (!node.welcomes(*item)) continue;
      load = item->demand;
      if (!node.items.empty()) std::ranges::transform(load, node.load, load.begin(), std::plus{});
      if (!node.offer->takes[item->needs] || !node.offer->has_room_for(load)) return false;
      node.add(*item);
      std::swap(item, shape.back());
      shape.pop_back();
      return true;
    }
    return false;
  }

  /// Returns the patterns to buy now: all whole ones, or else one by chance, the more used the likelier.
  std::vector<const search::Pattern*> choose(const std::vector<search::Pattern>& patterns, bool greedily) {
    std::vector<const search::Pattern*> chosen;
    const search::Pattern* likeliest = nullptr;
    double highest = 0;
    for (const search::Pattern& pattern : patterns) {
      chosen.insert(chosen.end(), static_cast<std::size_t>(pattern.bins + 1e-6), &pattern);
      const double score = pattern.bins * (greedily ? 1 : static_cast<double>(1 + random_.next() % 100));
      if (score > highest) std::tie(likeliest, highest) = std::pair{&pattern, score};
    }
    if (chosen.empty() && likeliest != nullptr) chosen.push_back(likeliest);
    return chosen;
  }

  /// The first programme says what each item is worth, and which kinds of node are worth a second look.
  void learn_from(const Relaxation& relaxation) {
    const search::Fleet& fleet = relaxation.fleet;
    for (std::size_t shape = 0; shape < relaxation.shapes.size(); ++shape) {
      for (const FleetItem* item : relaxation.shapes[shape]) worth_[item] = fleet.prices[shape];
    }
    std::erase_if(promising_, [&](std::size_t kind) {
      const Offer& offer = *supplies_[kind].offer;
      return offer.type != nullptr &&
             fleet.worth[kind] * kOneUnit < kLeastWorth * static_cast<double>(offer.price);
    });
  }

  std::vector<BoughtNode> fill_patterns(Relaxation& relaxation, const std::vector<Supply>& open,
                                        bool greedily) {
    std::vector<BoughtNode> nodes;
    for (const search::Pattern* pattern : choose(relaxation.fleet.patterns, greedily)) {
      BoughtNode node{open[pattern->kind].offer};
      if (supply_of(node.offer).left == 0) continue;
      for (const auto& [shape, count] : pattern->places) {
        for (std::int64_t taken = 0;
             static_cast<double>(taken) < count && take_one(relaxation.shapes[shape], node);)
          ++taken;
      }
      --supply_of(node.offer).left;
      nodes.push_back(std::move(node));
    }
    return nodes;
  }

  /// Fills what room is left with the most valuable items, and then takes the cheapest offer for each load.
  void complete(std::vector<BoughtNode> nodes, std::vector<FleetItems>& shapes, Purchase& purchase) {
    std::erase_if(shapes, [](const FleetItems& shape) { return shape.empty(); });
    std::ranges::stable_sort(shapes, std::greater{},
                             [&](const FleetItems& shape) { return worth_[shape.front()]; });
    for (BoughtNode& node : nodes) {
      for (FleetItems& shape : shapes) {
        while (take_one(shape, node)) work_ += 20;
      }
      ++supply_of(node.offer).left;
      if (node.items.empty()) continue;
      node.offer = cheapest_offer(supplies_, node.items, node.load);
      --supply_of(node.offer).left;
      purchase.nodes.push_back(std::move(node));
    }
  }

  /// Buys a node for the first item, where the programme has bought none. The item is left over if none is to
  /// be had.
  void buy_for_one(std::vector<FleetItems>& shapes, Purchase& purchase) {
    const FleetItem* item = shapes.front().back();
    shapes.front().pop_back();
    BoughtNode node{cheapest_offer(supplies_, {item}, item->demand)};
    if (node.offer == nullptr) {
      purchase.left_over.push_back(item);
      return;
    }
    node.add(*item);
    --supply_of(node.offer).left;
    complete({std::move(node)}, shapes, purchase);
  }

  /// It gives up, and leaves items over, once the price must pass `to_beat`.
  Purchase dive(FleetItems items, Money to_beat) {
    const bool is_first = worth_.empty();
    Purchase purchase;
    while (!items.empty() && (items.size() > kFewForRest || !split_exactly(items, purchase))) {
      std::vector<Supply> open;
      for (const std::size_t kind : promising_) {
        if (supplies_[kind].offer->price <= to_beat - purchase.price()) open.push_back(supplies_[kind]);
      }
      Relaxation relaxation = relax(items, open, Rounding::kUp, kWorkPerProgramme, stop_);
      work_ += relaxation.fleet.work + 2'000 * std::ssize(items);
      if (worth_.empty()) learn_from(relaxation);
      if (!is_first && (open.empty() || static_cast<double>(to_beat - purchase.price()) <
                                            relaxation.fleet.bound * kOneUnit)) {
        std::ranges::copy(items, std::back_inserter(purchase.left_over));
        break;
      }
      const std::size_t before = purchase.nodes.size();
      complete(fill_patterns(relaxation, open, is_first), relaxation.shapes, purchase);
      if (purchase.nodes.size() == before) buy_for_one(relaxation.shapes, purchase);
      items.clear();
      for (const FleetItems& shape : relaxation.shapes) std::ranges::copy(shape, std::back_inserter(items));
    }
    return purchase;
  }

  [[nodiscard]] double waste_of(const BoughtNode& node) {
    double waste = static_cast<double>(node.offer->price) / kOneUnit;
    for (const FleetItem* item : node.items) waste -= worth_[item];
    return waste;
  }

  /// Gives back a few nodes, the wasteful ones more often, and keeps what a new dive buys unless that is
  /// dearer.
  void rebuy_some(Purchase& best) {
    const std::size_t count = std::min<std::size_t>(best.nodes.size(), 2 + random_.next() % 5);
    Purchase given_back;
    FleetItems items;
    for (std::size_t taken = 0; taken < count; ++taken) {
      BoughtNode* chosen = &best.nodes[random_.next() % best.nodes.size()];
      for (std::size_t rivals = taken < 2 ? 1 + best.nodes.size() / 8 : 0; rivals > 0; --rivals) {
        BoughtNode& rival = best.nodes[random_.next() % best.nodes.size()];
        work_ += 100 * std::ssize(rival.items);
        if (waste_of(rival) > waste_of(*chosen)) chosen = &rival;
      }
      std::swap(*chosen, best.nodes.back());
      std::ranges::copy(best.nodes.back().items, std::back_inserter(items));
      given_back.nodes.push_back(std::move(best.nodes.back()));
      best.nodes.pop_back();
    }
    const std::vector<Supply> before = supplies_;
    for (const BoughtNode& node : given_back.nodes) ++supply_of(node.offer).left;
    Purchase bought = dive(std::move(items), given_back.price());
    if (given_back.is_better_than(bought)) {
      supplies_ = before;
      bought = std::move(given_back);
    }
    std::ranges::move(bought.nodes, std::back_inserter(best.nodes));
  }

  std::vector<Supply> supplies_;
  /// The positions of the supplies that programmes choose from.
  std::vector<std::size_t> promising_;
  /// It is only looked up, so the order of the addresses reaches no result.
  std::map<const FleetItem*, double> worth_;
  search::Random random_;
  const Stopped& stop_;
  search::Work work_ = 0;
};

}  // namespace

bool BoughtNode::welcomes(const FleetItem& item) const {
  return std::ranges::all_of(item.rules, [&](const HostRule& own) {
    HostRule here;
    for (const FleetItem* other : items) {
      const auto same = std::ranges::find(other->rules, own.rule, &HostRule::rule);
      if (same == other->rules.end()) continue;
      here.bound += same->bound;
      here.counted += same->counted;
    }
    if (own.most > 0) return here.counted == 0 || own.counted == 0 || here.counted + own.counted <= own.most;
    return (own.bound == 0 || here.counted == 0) && (own.counted == 0 || here.bound == 0);
  });
}

void BoughtNode::add(const FleetItem& item) {
  load.resize(item.demand.size());
  std::ranges::transform(load, item.demand, load.begin(), std::plus{});
  items.push_back(&item);
}

Money Purchase::price() const {
  Money sum = 0;
  for (const BoughtNode& node : nodes) sum += node.offer->price;
  return sum;
}

bool Purchase::is_better_than(const Purchase& other) const {
  return std::pair{left_over.size(), price()} < std::pair{other.left_over.size(), other.price()};
}

const Offer* cheapest_offer(const std::vector<Supply>& supplies, const FleetItems& items,
                            std::span<const Amount> load) {
  const auto found = std::ranges::find_if(supplies, [&](const Supply& supply) {
    return supply.left > 0 && supply.offer->has_room_for(load) &&
           std::ranges::all_of(items,
                               [&](const FleetItem* item) { return supply.offer->takes[item->needs]; });
  });
  return found == supplies.end() ? nullptr : found->offer;
}

Purchase buy(const FleetItems& items, std::vector<Supply> supplies, const PurchaseEffort& effort,
             const Stopped& stop) {
  return Buyer(std::move(supplies), effort.seed, stop).run(items, effort);
}

}  // namespace evenkeel::planner
