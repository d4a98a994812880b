#include "planner/fleet/relaxation.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace evenkeel::planner {
namespace {

constexpr std::size_t kMostFleetShapes = 110;
/// So many of the largest rules by host become dimensions, of which a node has little.
constexpr std::size_t kMostRuleDimensions = 10;

using ShapeKey = std::pair<std::size_t, std::vector<Amount>>;

std::vector<HostRule> largest_rules(const FleetItems& items) {
  std::map<RuleId, HostRule> sums;
  for (const FleetItem* item : items) {
    for (const HostRule& own : item->rules) {
      if (own.bound > 0)
        sums.try_emplace(own.rule, HostRule{own.rule, 0, 0, own.most}).first->second.counted += own.counted;
    }
  }
  std::vector<HostRule> rules;
  std::ranges::copy_if(sums | std::views::values, std::back_inserter(rules),
                       [](const HostRule& own) { return own.counted > std::max(1, own.most); });
  std::ranges::stable_sort(rules, std::greater{}, &HostRule::counted);
  rules.resize(std::min(rules.size(), kMostRuleDimensions));
  return rules;
}

std::vector<Amount> demand_of(const FleetItem& item, const std::vector<HostRule>& rules) {
  std::vector<Amount> demand = item.demand;
  for (const HostRule& rule : rules) {
    const auto own = std::ranges::find(item.rules, rule.rule, &HostRule::rule);
    demand.push_back(
        own != item.rules.end() && own->bound > 0 ? std::min(own->counted, std::max(1, rule.most)) : 0);
  }
  return demand;
}

/// Merges shapes whose demands agree in their leading bits, keeping as many bits as it can.
std::map<ShapeKey, std::vector<ShapeKey>> merged(const std::map<ShapeKey, FleetItems>& exact) {
  std::map<ShapeKey, std::vector<ShapeKey>> groups;
  for (const int bits : {64, 6, 5, 4, 3, 2, 1}) {
    groups.clear();
    for (const ShapeKey& key : exact | std::views::keys) {
      ShapeKey coarse = key;
      for (Amount& amount : coarse.second) {
        const int dropped =
            std::max(0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(amount))) - bits);
        amount = static_cast<Amount>(static_cast<std::uint64_t>(amount) >> dropped << dropped);
      }
      groups[coarse].push_back(key);
    }
    if (groups.size() <= kMostFleetShapes) break;
  }
  return groups;
}

/// The price of the work if it could be poured into nodes, measured by one mix of two dimensions.
double poured_price(const std::vector<double>& total, const std::vector<Supply>& supplies, std::size_t first,
                    std::size_t second, double mix) {
  if (total[first] <= 0 || total[second] <= 0) return 0;
  double best = 0;
  for (const Supply& supply : supplies) {
    const std::vector<Amount>& room = supply.offer->room;
    const double share = mix * static_cast<double>(room[first]) / total[first] +
                         (1 - mix) * static_cast<double>(room[second]) / total[second];
    best = std::max(best, share / static_cast<double>(supply.offer->price));
  }
  return best > 0 ? 1 / best : 0;
}

}  // namespace

FleetItems pointers_to(const std::vector<FleetItem>& items) {
  FleetItems pointers;
  for (const FleetItem& item : items) pointers.push_back(&item);
  return pointers;
}

Relaxation relax(const FleetItems& items, const std::vector<Supply>& supplies, Rounding rounding,
                 search::Work limit, const Stopped& stop) {
  const std::vector<HostRule> rules = largest_rules(items);
  std::map<ShapeKey, FleetItems> exact;
  for (const FleetItem* item : items) exact[{item->needs, demand_of(*item, rules)}].push_back(item);
  Relaxation relaxation;
  search::FleetProblem problem{.needs_best_bound = rounding == Rounding::kDown};
  for (const auto& keys : merged(exact) | std::views::values) {
    FleetItems& members = relaxation.shapes.emplace_back();
    std::vector<Amount> demand = keys.front().second;
    for (const ShapeKey& key : keys) {
      std::ranges::copy(exact[key], std::back_inserter(members));
      std::ranges::transform(demand, key.second, demand.begin(), [&](Amount left, Amount right) {
        return rounding == Rounding::kUp ? std::max(left, right) : std::min(left, right);
      });
    }
    problem.shapes.push_back({std::move(demand), std::ssize(members)});
  }
  for (const auto& [offer, left] : supplies) {
    search::BinKind& kind = problem.kinds.emplace_back(
        search::BinKind{offer->room, std::min<std::int64_t>(left, std::ssize(items)),
                        static_cast<double>(offer->price) / kOneUnit});
    for (const HostRule& rule : rules) kind.room.push_back(std::max(1, rule.most));
    for (const FleetItems& members : relaxation.shapes)
      kind.takes.push_back(offer->takes[members.front()->needs]);
  }
  relaxation.fleet = search::cheapest_fleet(problem, limit, stop);
  return relaxation;
}

Money lowest_price(const FleetItems& items, const std::vector<Supply>& supplies, search::Work limit,
                   const Stopped& stop) {
  if (items.empty()) return 0;
  double bound = relax(items, supplies, Rounding::kDown, limit, stop).fleet.bound * kOneUnit;
  // Merged shapes lose some of their size, and pouring loses none.
  std::vector<double> total(items.front()->demand.size());
  for (const FleetItem* item : items) {
    for (std::size_t at = 0; at < total.size(); ++at) total[at] += static_cast<double>(item->demand[at]);
  }
  constexpr int kMixes = 40;
  for (std::size_t at = 1; at < total.size(); ++at) {
    for (int mix = 0; mix <= kMixes; ++mix)
      bound = std::max(bound, poured_price(total, supplies, 0, at, static_cast<double>(mix) / kMixes));
  }
  return static_cast<Money>(std::floor(bound * (1 - 1e-9)));
}

}  // namespace evenkeel::planner
