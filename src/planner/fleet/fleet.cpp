#include "planner/fleet/fleet.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/questions/new_nodes.h"
#include "model/questions/reordering.h"
#include "model/words.h"
#include "planner/fleet/host_spreads.h"
#include "planner/fleet/purchase.h"
#include "planner/fleet/spares.h"
#include "search/search.h"

namespace evenkeel::planner {
namespace {

constexpr search::Work kWorkForBound = 300 * search::kMillion;
constexpr search::Work kWorkForFleet = 2'000 * search::kMillion;

using Types = std::set<const MachineType*>;

/// Returns the offers of these types, or of all if none is given, that no other makes needless.
std::vector<Supply> supplies_of(const Market& market, const Types& types = {}) {
  std::vector<Supply> supplies;
  for (const Offer& offer : market.offers) {
    if (!types.empty() && !types.contains(offer.type)) continue;
    if (std::ranges::any_of(supplies, [&](const Supply& kept) { return kept.offer->is_as_good_as(offer); }))
      continue;
    supplies.push_back({&offer, offer.type != nullptr ? std::ssize(market.items) : std::ssize(offer.models)});
  }
  return supplies;
}

/// Chooses at most `most` types. Starting from none, it adds or exchanges the type that lowers the
/// price most.
Types few_types(const Market& market, const Purchase& unlimited, std::size_t most, const Stopped& stop) {
  constexpr std::size_t kMostGeneralists = 8;
  constexpr std::size_t kFewNodes = 12;
  const FleetItems items = pointers_to(market.items);
  std::vector<const MachineType*> candidates;
  const auto consider = [&](const MachineType* type) {
    if (std::ranges::count(candidates, type) == 0) candidates.push_back(type);
  };
  for (const BoughtNode& node : unlimited.nodes) consider(node.offer->type);
  // The best single type is often none that the best mix has.
  std::map<std::pair<std::size_t, std::vector<Amount>>, const FleetItem*> distinct;
  std::vector<Amount> total(items.front()->demand.size());
  for (const FleetItem* item : items) {
    distinct.try_emplace({item->needs, item->demand}, item);
    std::ranges::transform(total, item->demand, total.begin(), std::plus{});
  }
  const auto misfits = [&](const std::vector<Supply>& supplies) {
    return std::ranges::count_if(distinct | std::views::values, [&](const FleetItem* item) {
      return std::ranges::none_of(supplies, [&](const Supply& supply) { return supply.offer->holds(*item); });
    });
  };
  std::vector<std::tuple<std::int64_t, Money, const MachineType*>> generalists;
  for (const Supply& supply : supplies_of(market)) {
    Amount nodes = 1;
    for (std::size_t at = 0; at < total.size(); ++at) {
      if (const Amount room = supply.offer->room[at]; room > 0)
        nodes = std::max(nodes, (total[at] + room - 1) / room);
    }
    generalists.emplace_back(misfits(supplies_of(market, {supply.offer->type})), nodes * supply.offer->price,
                             supply.offer->type);
  }
  std::ranges::sort(generalists);
  for (const auto& entry : generalists | std::views::take(kMostGeneralists))
    consider(std::get<const MachineType*>(entry));

  const auto score = [&](const Types& types) -> std::pair<std::int64_t, double> {
    const std::vector<Supply> supplies = supplies_of(market, types);
    if (const std::int64_t left_out = misfits(supplies); left_out > 0) return {left_out, 0};
    // The programme buys parts of nodes, which misleads where there are few.
    if (unlimited.nodes.size() <= kFewNodes)
      return {0, static_cast<double>(buy(items, supplies, {}, stop).price())};
    return {0, relax(items, supplies, Rounding::kUp, 20 * search::kMillion, stop).fleet.cost};
  };
  std::vector<const MachineType*> chosen;
  for (std::size_t turn = 0; turn < 2 * most; ++turn) {
    if (turn >= most) chosen.erase(chosen.begin());
    const Types types(chosen.begin(), chosen.end());
    std::vector<std::pair<std::int64_t, double>> scores;
    for (const MachineType* type : candidates) {
      Types with = types;
      with.insert(type);
      scores.push_back(score(with));
    }
    chosen.push_back(candidates[static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin())]);
  }
  return {chosen.begin(), chosen.end()};
}

bool lacks_architectures(const Cluster& cluster, const Catalog& catalog) {
  const auto has_one = [](const Node& node) {
    return find_label(node.labels, kArchitectureLabel) != nullptr;
  };
  return std::ranges::count(catalog.front().cells, kArchitectureLabel, &MachineType::Cell::column) == 0 &&
         std::ranges::any_of(cluster.nodes, has_one);
}

FleetNode describe_node(const Cluster& cluster, const NodeMaker& maker, const SitedNode& sited,
                        std::int64_t number) {
  const MachineType* type = sited.node.offer->type;
  const Node& model = cluster.nodes[sited.model];
  FleetNode node{type != nullptr ? maker.draft(sited.model, type, fmt::format("{}+{}", type->name, number))
                                 : model};
  if (const std::string* name = find_label(node.node.labels, kTypeLabel)) node.type = *name;
  node.model = sited.model;
  for (const FleetItem* item : sited.node.items)
    std::ranges::copy(item->workloads, std::back_inserter(node.workloads));
  std::ranges::sort(node.workloads);
  return node;
}

void measure_loads(const PlanningContext& context, const NodeMaker& maker, FleetNode& node) {
  for (const LoadMetric metric : context.limited()) {
    Amount load = own_amount(node.node, metric);
    for (const WorkloadId id : node.workloads) load += amount_of(context.cluster(), id, metric);
    for (const WorkloadId id : maker.residents(node.model)) load += amount_of(context.cluster(), id, metric);
    node.load.at(index(metric.resource)) = share_of(load, node.node.capacity[metric.resource]);
  }
}

}  // namespace

FleetAnswer cheapest_fleet_for(const PlanningContext& context, const FleetWishes& wishes,
                               const Runtime& runtime) {
  const Cluster& cluster = context.cluster();
  const Policy& policy = context.policy();
  search::Signals own_signals;
  search::Signals& signals = runtime.signals != nullptr ? *runtime.signals : own_signals;
  const Stopped stop = [&] { return signals.stop.load(); };
  const Market market = market_for(context, wishes);
  const std::vector<Supply> supplies = supplies_of(market);
  Money bound = lowest_price(pointers_to(market.loose_items), supplies, kWorkForBound, stop);
  if (!market.is_priced) bound = (bound + kOneUnit - 1) / kOneUnit * kOneUnit;
  const PurchaseEffort effort{kWorkForFleet / 100 * policy.effort, bound + bound / 200, policy.seed,
                              &signals};
  const auto buy_from = [&](const std::vector<Supply>& open) {
    // A spare is empty, so a spread by host could not be level beside it.
    if (wishes.survives_nodes > 0 || !wishes.survives_label.empty())
      return buy(pointers_to(market.items), open, effort, stop);
    return buy_with_level_spreads(cluster, market.items, open, effort, stop);
  };
  Purchase purchase = buy_from(supplies);
  Types types;
  for (const BoughtNode& node : purchase.nodes) types.insert(node.offer->type);
  if (wishes.max_types && std::ssize(types) > *wishes.max_types) {
    types = few_types(market, purchase, static_cast<std::size_t>(*wishes.max_types), stop);
    purchase = buy_from(supplies_of(market, types));
  }

  FleetAnswer answer{.from_catalog = policy.house.prices.catalog != nullptr,
                     .unplaced = market.unplaced,
                     .left_broken = market.left_broken};
  for (const FleetItem* item : purchase.left_over) {
    for (const WorkloadId id : item->workloads)
      answer.unplaced.push_back({id, std::nullopt,
                                 answer.from_catalog ? "none of so few types holds it"
                                                     : "no room was found for it on today's nodes"});
  }
  std::ranges::sort(answer.unplaced, {}, &Fate::workload);
  // The bound is for all the work, and says nothing of a fleet that leaves some out.
  const bool is_bounded = purchase.left_over.empty();
  const SitedFleet sited =
      site_nodes(cluster, market, std::move(purchase), wishes, wishes.max_types ? types : Types{});
  answer.notes = sited.notes;
  if (answer.from_catalog && lacks_architectures(cluster, *policy.house.prices.catalog)) {
    answer.notes.push_back(
        fmt::format("The catalogue has no column {}, so every type is taken to run today's programs.",
                    kArchitectureLabel));
  }
  const NodeMaker maker(cluster);
  std::map<const MachineType*, std::int64_t> numbers;
  Money price = 0;
  for (const SitedNode& node : sited.nodes) {
    measure_loads(
        context, maker,
        answer.nodes.emplace_back(describe_node(cluster, maker, node, ++numbers[node.node.offer->type])));
    price += node.node.offer->price;
  }
  std::ranges::stable_sort(answer.nodes, {}, &FleetNode::type);
  if (market.is_priced) answer.price = price;
  if (is_bounded)
    (market.is_priced ? answer.lowest_price : answer.fewest_nodes) =
        market.is_priced ? bound : bound / kOneUnit;
  return answer;
}

Cluster cluster_on(const FleetAnswer& fleet, const Cluster& cluster) {
  Cluster result = cluster;
  NodeMaker maker(cluster);
  std::vector<NodeId> nodes;
  std::vector<WorkloadId> workloads;
  for (const FleetNode& own : fleet.nodes) {
    const NodeId id =
        nodes.emplace_back(fleet.from_catalog ? maker.add(own.node, own.model, result) : own.model);
    std::vector<WorkloadId> here = own.workloads;
    if (!fleet.from_catalog) std::ranges::copy(maker.residents(id), std::back_inserter(here));
    for (const WorkloadId workload : here) result.workloads[workloads.emplace_back(workload)].node = id;
  }
  std::ranges::copy(result.workloads.ids() | std::views::drop(cluster.workloads.size()),
                    std::back_inserter(workloads));
  keep_workloads(result, std::move(workloads));
  keep_nodes(result, std::move(nodes));
  return result;
}

}  // namespace evenkeel::planner
