// The parts of a report that say what it assumes, what becomes of waiting work, and what the nodes cost.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/words.h"
#include "report/views.h"

namespace evenkeel::report {
namespace {

constexpr std::size_t kMostFateLines = 40;

/// The workloads that one line stands for.
struct FateLine {
  std::string first;
  std::int64_t count = 0;
  std::set<std::string> nodes;
};
/// The key is whether they have a node, their owner or only name, and the reason.
using FateLines = std::map<std::tuple<bool, std::string, std::string>, FateLine>;

FateLine& count_in(FateLines& lines, bool placed, const std::string& name, const std::string& owner,
                   const std::string& reason) {
  FateLine& line =
      lines.try_emplace({placed, owner.empty() ? name : owner, reason}, FateLine{name}).first->second;
  ++line.count;
  return line;
}

void add_lines(const FateLines& lines, std::string heading, Document& document) {
  if (lines.empty()) return;
  Grid grid;
  for (const auto& [key, line] : lines | std::views::take(kMostFateLines)) {
    const auto& [placed, owner, reason] = key;
    grid.rows.push_back(
        {{line.count == 1 ? line.first : fmt::format("{} of {}", grouped(line.count), owner)},
         {placed ? fmt::format("{} on {}", reason, some_of({line.nodes.begin(), line.nodes.end()}))
                 : reason}});
  }
  document.blocks.emplace_back(Heading{std::move(heading)});
  document.blocks.emplace_back(std::move(grid));
  if (lines.size() > kMostFateLines)
    document.blocks.emplace_back(
        Paragraph{fmt::format("And {} more lines. -o json lists them all.", lines.size() - kMostFateLines)});
}

std::string bill_text(const Bill& bill, std::string (*text)(Money)) {
  return (bill.unpriced.empty() ? "" : "over ") + text(bill.priced);
}

}  // namespace

void add_assumptions(const Cluster& cluster, Document& document) {
  if (cluster.assumes.empty()) return;
  document.title = fmt::format("Assuming {}: {}", join(cluster.assumes, " "), document.title);
  FateLines lines;
  for (const LostWork& lost : cluster.lost) count_in(lines, false, lost.name, lost.owner, lost.reason);
  add_lines(lines, "Lost work", document);
}

void add_fates(const Cluster& cluster, const std::vector<Fate>& fates, std::string heading,
               Document& document) {
  FateLines lines;
  for (const Fate& fate : fates) {
    FateLine& line = count_in(lines, fate.node.has_value(), cluster.title(fate.workload),
                              cluster.profile_of(fate.workload).owner, fate.reason);
    if (fate.node) line.nodes.insert(cluster.nodes[*fate.node].name);
  }
  add_lines(lines, std::move(heading), document);
}

void add_bill(const PlanningContext& context, const Positions& end, Document& document) {
  if (!has_prices(context.cluster())) return;
  const Bill before = bill_for(context, positions_of(context.cluster()));
  const Bill after = bill_for(context, end);
  const auto change = [&](std::string (*text)(Money)) {
    const std::string was = bill_text(before, text);
    return was == bill_text(after, text) ? was : was + " → " + bill_text(after, text);
  };
  std::string sentence = fmt::format("The nodes in use cost {} an hour, or {} a month.", change(hourly_text),
                                     change(monthly_text));
  std::set<NodeId> unpriced(before.unpriced.begin(), before.unpriced.end());
  unpriced.insert(after.unpriced.begin(), after.unpriced.end());
  if (!unpriced.empty())
    sentence +=
        fmt::format(" There is no price for {}.",
                    some_of(names_of(context.cluster(), std::vector(unpriced.begin(), unpriced.end()))));
  document.blocks.emplace_back(Paragraph{std::move(sentence)});
}

}  // namespace evenkeel::report
