#include "model/questions/prices.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/planning_context.h"

namespace evenkeel {
namespace {

bool applies_to(const NodePrice& price, const Node& node) {
  const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, node.name); };
  return selects(price.selector, node.labels) &&
         (price.patterns.empty() || std::ranges::any_of(price.patterns, matches));
}

}  // namespace

void attach_prices(const Prices& prices, Cluster& cluster) {
  if (prices.nodes.empty() && !prices.catalog) return;
  std::map<std::string, Money> by_type;
  if (prices.catalog) {
    for (const MachineType& type : *prices.catalog) by_type.emplace(lower_case(type.name), type.price);
  }
  for (Node& node : cluster.nodes) {
    const std::string* type = find_label(node.labels, kTypeLabel);
    const auto row = by_type.find(type != nullptr ? lower_case(*type) : "");
    if (row != by_type.end()) node.price = row->second;
    const auto own =
        std::ranges::find_if(prices.nodes, [&](const NodePrice& price) { return applies_to(price, node); });
    if (own != prices.nodes.end()) node.price = own->price;
  }
  if (!has_prices(cluster)) {
    cluster.notes.push_back(
        fmt::format("No node has a price. A node finds its row of --catalog by the label {}, or is named by "
                    "--node-price.",
                    kTypeLabel));
  }
}

const MachineType* find_type(const Catalog& catalog, std::string_view name) {
  const std::string wanted = lower_case(name);
  const auto found =
      std::ranges::find_if(catalog, [&](const MachineType& type) { return lower_case(type.name) == wanted; });
  return found == catalog.end() ? nullptr : &*found;
}

bool has_prices(const Cluster& cluster) {
  return std::ranges::any_of(cluster.nodes, [](const Node& node) { return node.price.has_value(); });
}

Bill bill_for(const PlanningContext& context, const Positions& positions) {
  const Cluster& cluster = context.cluster();
  const NodeSet used = nodes_in_use(cluster, positions);
  Bill bill;
  for (const NodeId id : used.ids()) {
    if (!used[id] || !context.role(id).pool) continue;
    bill.priced += cluster.nodes[id].price.value_or(0);
    if (!cluster.nodes[id].price) bill.unpriced.push_back(id);
  }
  return bill;
}

std::string hourly_text(Money price) {
  const double units = static_cast<double>(price) / kOneUnit;
  std::string text = fmt::format("{:.{}f}", units, price < kOneUnit ? 4 : 2);
  while (text.ends_with('0') && text.size() > text.find('.') + 3) text.pop_back();
  return text;
}

std::string monthly_text(Money price) {
  constexpr Money kHoursInAMonth = 730;
  return grouped((price / kOneUnit * kHoursInAMonth) +
                 ((price % kOneUnit * kHoursInAMonth + kOneUnit / 2) / kOneUnit));
}

}  // namespace evenkeel
