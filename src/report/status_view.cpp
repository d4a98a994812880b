#include <fmt/core.h>

#include "model/failures.h"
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

std::string failover_summary(const PlanningContext& context, const Status& status) {
  const Cluster& cluster = context.cluster();
  const Policy& policy = context.policy();
  const std::string failure = failure_in_words(policy);
  const bool is_one_node = failure == failure_in_words({});
  std::string summary = fmt::format("The work of {} fits on the rest.",
                                    is_one_node ? "any one failed node" : failure + ", once lost,");
  if (!status.irreplaceable.empty()) {
    summary = fmt::format("Work would not all fit on the other nodes after the loss of {} these: {}.",
                          is_one_node ? "any one of" : "some of",
                          some_of(names_of(cluster, status.irreplaceable), kMostNames));
  }
  if (status.unexamined == 0) return summary;
  return fmt::format(
      "{} That leaves out the local disks and devices of {}, which --survive reads from a live cluster.",
      summary, count_of(status.unexamined, cluster.noun));
}

Note casualty_note(const Cluster& cluster, const Casualties& own) {
  return {own.failure.empty() ? "its own node" : some_of(names_of(cluster, own.failure), kMostNames),
          fmt::format("{}: {}.", some_of(owners_of(cluster, own.workloads), kMostNames), own.cause)};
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
  if (!cluster.nodes.empty()) document.blocks.emplace_back(Paragraph{failover_summary(context, status)});
  add_bill(context, positions_of(cluster), document);
  add_loads(context, {load}, document);
  add_section(document, "Broken rules", status.broken, [&](const BrokenRule& broken) {
    return Note{broken.words,
                fmt::format("{}, on {}.", some_of(owners_of(cluster, broken.workloads), kMostNames),
                            some_of(names_of(cluster, broken.nodes), kMostNames))};
  });
  add_section(document, "Would stay down after the loss of", status.casualties,
              [&](const Casualties& own) { return casualty_note(cluster, own); });
  add_section(document, "Waiting", status.waiting, [&](const WaitingWork& waiting) {
    return Note{cluster.title(waiting.workload), waiting.cause};
  });
  add_section(document, "Groups", status.groups,
              [&](const Group& group) { return group_note(cluster, group); });
  add_assumptions(cluster, document);
  return document;
}

}  // namespace evenkeel::report
