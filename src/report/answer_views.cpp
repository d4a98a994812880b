// The reports of `fit` and `size`.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/words.h"
#include "report/views.h"

namespace evenkeel::report {
namespace {

std::string limit_text(const Refusal& limit) {
  const std::string nodes = count_of(std::ssize(limit.nodes), "node");
  if (limit.obstacle == Obstacle::kCapacity) return fmt::format("{} runs out on {}", limit.words, nodes);
  if (limit.obstacle == Obstacle::kMaxLoad)
    return fmt::format("{} reaches --max-load on {}", limit.words, nodes);
  if (limit.obstacle == Obstacle::kClosed)
    return fmt::format("{} {} {}", nodes, limit.nodes.size() == 1 ? "is" : "are", limit.words);
  return fmt::format("{} rules out {}", limit.words, nodes);
}

/// The nodes of one type, in a table of a fleet.
struct TypeSum {
  std::int64_t nodes = 0;
  std::optional<Money> price = 0;
  std::array<Share, 2> load{};

  void add(const Node& node, const std::array<Share, 2>& own) {
    ++nodes;
    price = price && node.price ? std::optional(*price + *node.price) : std::nullopt;
    std::ranges::transform(load, own, load.begin(), std::plus{});
  }
};
using TypeSums = std::map<std::string, TypeSum>;

std::string type_name(const Node& node) {
  if (const std::string* type = find_label(node.labels, kTypeLabel)) return *type;
  return fmt::format("{} and {}", amount_text(node.capacity[kCpu], Unit::kMillicores),
                     amount_text(node.capacity[kMemory], Unit::kBytes));
}

TypeSums types_today(const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  const Positions positions = positions_of(cluster);
  const NodeSet used = nodes_in_use(cluster, positions);
  const std::array load{loads(cluster, positions, context.limited().front()),
                        loads(cluster, positions, context.limited().back())};
  TypeSums sums;
  for (const NodeId id : pooled_nodes(context)) {
    const Node& node = cluster.nodes[id];
    if (used[id])
      sums[type_name(node)].add(node, {share_of(load.front()[id], node.capacity[kCpu]),
                                       share_of(load.back()[id], node.capacity[kMemory])});
  }
  return sums;
}

void add_types(const TypeSums& sums, std::string heading, Document& document) {
  if (sums.empty()) return;
  Grid grid{{"type", "nodes", "an hour", "a month", "cpu", "memory"}};
  for (const auto& [type, sum] : sums) {
    auto& row = grid.rows.emplace_back();
    row = {{type},
           {grouped(sum.nodes)},
           {sum.price ? hourly_text(*sum.price) : "-"},
           {sum.price ? monthly_text(*sum.price) : "-"}};
    for (const Share load : sum.load) row.push_back({percent(load / sum.nodes), load / sum.nodes});
  }
  document.blocks.emplace_back(Heading{std::move(heading)});
  document.blocks.emplace_back(std::move(grid));
}

/// Today's bill is for the nodes in use, but whoever pays also pays for these.
void add_idle_nodes(const PlanningContext& context, Document& document) {
  const Cluster& cluster = context.cluster();
  const NodeSet used = nodes_in_use(cluster, positions_of(cluster));
  std::vector<NodeId> idle;
  Money price = 0;
  for (const NodeId id : pooled_nodes(context)) {
    const Node& node = cluster.nodes[id];
    if (used[id] || node.power != Power::kOn || !node.price) continue;
    idle.push_back(id);
    price += *node.price;
  }
  if (idle.empty()) return;
  document.blocks.emplace_back(
      Paragraph{fmt::format("Nodes that are on without work cost a further {} a month: {}.",
                            monthly_text(price), some_of(names_of(cluster, idle)))});
}

std::string fleet_text(const TypeSums& sums) {
  std::int64_t nodes = 0;
  for (const TypeSum& sum : sums | std::views::values) nodes += sum.nodes;
  if (sums.size() > 1) return fmt::format("{} of {} types", count_of(nodes, "node"), sums.size());
  const bool is_named = !sums.empty() && sums.begin()->first.find(' ') == std::string::npos;
  return is_named ? fmt::format("{} {}", grouped(nodes), sums.begin()->first) : count_of(nodes, "node");
}

std::string size_verdict(const FleetAnswer& fleet, std::optional<Money> today, const TypeSums& before,
                         const TypeSums& after) {
  std::string text = "Now " + fleet_text(before);
  if (today) text += fmt::format(" at {} an hour", hourly_text(*today));
  if (fleet.nodes.empty() && !fleet.unplaced.empty()) return text + ". No new node can take any of the work.";
  text += fleet.unplaced.empty()
              ? ". The same work"
              : fmt::format(". All but {} of the work", grouped(std::ssize(fleet.unplaced)));
  text += " fits on " + fleet_text(after);
  if (fleet.price) text += fmt::format(" at {}{}", hourly_text(*fleet.price), today ? "" : " an hour");
  // The bound is rounded down, so that it stays true as it is printed.
  if (const auto lowest = fleet.lowest_price)
    text +=
        "; nothing costs less than " + hourly_text(*lowest - *lowest % (*lowest < kOneUnit ? 100 : 10'000));
  if (fleet.fewest_nodes) text += "; no packing has fewer than " + grouped(*fleet.fewest_nodes);
  return text + ".";
}

}  // namespace

Document fit_view(const PlanningContext& context, const Headroom& headroom) {
  const Cluster& cluster = context.cluster();
  std::string title = fmt::format("{} more of {} {} now", grouped(headroom.now), headroom.subject,
                                  headroom.now == 1 ? "fits" : "fit");
  if (!headroom.actions.empty())
    title += fmt::format(", and {} after {}", grouped(headroom.after_moves),
                         count_of(std::ssize(headroom.actions), "move"));
  Document document{title + "."};
  std::vector<std::string> limits;
  Notes notes;
  for (const Refusal& limit : headroom.limited_by) {
    limits.push_back(limit_text(limit));
    notes.entries.push_back({limits.back(), some_of(names_of(cluster, limit.nodes), 8)});
  }
  if (!limits.empty()) document.blocks.emplace_back(Paragraph{fmt::format("Then {}.", some_of(limits))});
  if (headroom.served_first > 0) {
    document.blocks.emplace_back(
        Paragraph{fmt::format("Room goes first to {} waiting for a node or leaving a drained one.",
                              count_of(headroom.served_first, cluster.noun))});
  }
  if (!cluster.gaps.empty())
    document.blocks.emplace_back(Paragraph{"The input does not show " + join(cluster.gaps, "; ") + "."});
  for (const std::string& note : cluster.notes) document.blocks.emplace_back(Paragraph{note});
  add_actions(cluster, headroom.actions, "Moves", document);
  document.blocks.emplace_back(Heading{"What stops one more"});
  document.blocks.emplace_back(std::move(notes));
  add_assumptions(cluster, document);
  return document;
}

Document size_view(const PlanningContext& context, const FleetAnswer& fleet) {
  const Cluster& cluster = context.cluster();
  const Bill today = bill_for(context, positions_of(cluster));
  const TypeSums before = types_today(context);
  TypeSums after;
  for (const FleetNode& own : fleet.nodes) after[type_name(own.node)].add(own.node, own.load);
  Document document{size_verdict(fleet, today.total(), before, after)};
  if (fleet.price && !fleet.unplaced.empty()) {
    document.blocks.emplace_back(
        Paragraph{"The new price does not cover the work that is left out, so it is not "
                  "compared with today's."});
  } else if (fleet.price && today.unpriced.empty() && today.priced > 0) {
    const Money saved = today.priced - *fleet.price;
    document.blocks.emplace_back(Paragraph{
        fmt::format("A month costs {} today and would cost {}, which is {} {}.", monthly_text(today.priced),
                    monthly_text(*fleet.price), percent(share_of(std::abs(saved), today.priced)),
                    saved < 0 ? "more" : "less")});
  } else if (has_prices(cluster) && !today.unpriced.empty()) {
    document.blocks.emplace_back(
        Paragraph{fmt::format("There is no price for {}.", some_of(names_of(cluster, today.unpriced)))});
  }
  add_idle_nodes(context, document);
  document.blocks.emplace_back(
      Paragraph{fmt::format("No node is filled beyond {}, and each also runs its own per-node work. This "
                            "says what to have, not how to move there.",
                            percent(context.policy().max_load))});
  if (const auto spares =
          std::ranges::count_if(fleet.nodes, [](const FleetNode& own) { return own.workloads.empty(); });
      spares > 0)
    document.blocks.emplace_back(Paragraph{fmt::format(
        "It includes {} for --survive, which the lower bound leaves out.", count_of(spares, "spare node"))});
  for (const std::string& note : fleet.notes) document.blocks.emplace_back(Paragraph{note});
  add_provenance(context, document);
  add_types(before, "Today", document);
  add_types(after, fleet.from_catalog ? "The cheapest fleet" : "The nodes that would do", document);
  for (const ResourceId resource : {kCpu, kMemory}) {
    Chart chart{cluster.resources[resource].name + " of each node of that fleet"};
    for (const FleetNode& own : fleet.nodes)
      chart.columns.push_back({own.node.name, own.load.at(index(resource))});
    std::ranges::stable_sort(chart.columns, std::greater{}, &Chart::Column::before);
    document.blocks.emplace_back(std::move(chart));
  }
  add_fates(cluster, fleet.unplaced, "Left out of the fleet", document);
  add_assumptions(cluster, document);
  return document;
}

}  // namespace evenkeel::report
