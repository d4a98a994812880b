#include <fmt/core.h>

#include "model/words.h"
#include "report/views.h"

namespace evenkeel::report {
namespace {

constexpr std::size_t kMostEntries = 50;
constexpr std::size_t kMostNames = 12;

template <typename Value, typename Describe>
void add_section(Document& document, std::string heading, const std::vector<Value>& values,
                 Describe describe) {
  if (values.empty()) return;
  Notes notes;
  for (const Value& value : values | std::views::take(kMostEntries)) notes.entries.push_back(describe(value));
  const auto unlisted = std::ssize(values) - std::ssize(notes.entries);
  document.blocks.emplace_back(Heading{std::move(heading)});
  document.blocks.emplace_back(std::move(notes));
  if (unlisted > 0)
    document.blocks.emplace_back(
        Paragraph{fmt::format("And {} more. -o json lists them all.", grouped(unlisted))});
}

Note group_note(const Cluster& cluster, const Group& group) {
  const Rule& rule = cluster.rules[group.rule];
  const char* state = group.broken ? " (broken)" : "";
  return {rule.words + (rule.hard() ? state : " (preferred)"),
          fmt::format(
              "{}: {}, {} of memory, {} of disk. {}.", count_of(std::ssize(group.members), cluster.noun),
              amount_text(group.cpu, Unit::kMillicores), amount_text(group.memory, Unit::kBytes),
              amount_text(group.disk, Unit::kBytes), some_of(names_of(cluster, group.members), kMostNames))};
}

}  // namespace

Document status_view(const PlanningContext& context, const Status& status) {
  const Cluster& cluster = context.cluster();
  const BalancedLoads load = balanced_loads(context, positions_of(cluster));
  std::vector<std::string> spreads;
  for (std::size_t metric = 0; metric < load.size(); ++metric) {
    spreads.push_back(cluster.resources[context.balanced()[metric].resource].name + " " +
                      points(widest_spread(context, load, metric)));
  }
  Document document{fmt::format("Status of {}: {}, {} waiting; spread in points: {}", cluster.name,
                                count_of(std::ssize(status.broken), "broken rule"),
                                grouped(std::ssize(status.waiting)), join(spreads, ", "))};
  add_provenance(context, document);
  if (!status.irreplaceable.empty()) {
    document.blocks.emplace_back(Paragraph{
        fmt::format("Work would not all fit on the other nodes after the loss of any one of these: {}.",
                    some_of(names_of(cluster, status.irreplaceable), kMostNames))});
  } else if (!cluster.nodes.empty()) {
    document.blocks.emplace_back(Paragraph{"The work of any one failed node fits on the rest."});
  }
  add_loads(context, {load}, document);
  add_section(document, "Broken rules", status.broken, [&](const BrokenRule& broken) {
    return Note{broken.words,
                fmt::format("{}, on {}.", some_of(owners_of(cluster, broken.workloads), kMostNames),
                            some_of(names_of(cluster, broken.nodes), kMostNames))};
  });
  add_section(document, "Waiting", status.waiting, [&](const WaitingWork& waiting) {
    return Note{cluster.title(waiting.workload), waiting.cause};
  });
  add_section(document, "Groups", status.groups,
              [&](const Group& group) { return group_note(cluster, group); });
  return document;
}

}  // namespace evenkeel::report
