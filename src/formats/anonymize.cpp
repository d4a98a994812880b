#include <fmt/core.h>

#include <map>

#include "formats/snapshot.h"
#include "model/names.h"

namespace evenkeel::formats {
namespace {

/// Padded, so that the names sort as their numbers do.
std::string numbered(std::string_view prefix, std::size_t position, std::size_t count) {
  return fmt::format("anon-{}{:0{}}", prefix, position + 1, std::to_string(count).size());
}

void anonymize_labels(Cluster& cluster) {
  std::map<std::string, std::string> values;
  for (const Node& node : cluster.nodes) {
    for (const auto& label : node.labels) values.try_emplace(label.second);
  }
  std::size_t position = 0;
  for (auto& [value, replacement] : values) replacement = numbered("v", position++, values.size());
  for (Node& node : cluster.nodes) {
    for (auto& label : node.labels) label.second = values[label.second];
  }
}

/// Equal texts stay equal, and an empty one stays empty.
template <typename Values, typename Value>
void anonymize_member(Values& values, std::string Value::* member, std::string_view prefix) {
  std::map<std::string, std::size_t> positions;
  for (Value& value : values) {
    std::string& text = value.*member;
    if (!text.empty())
      text = numbered(prefix, positions.try_emplace(text, positions.size()).first->second, values.size());
  }
}

}  // namespace

void anonymize(Cluster& cluster) {
  cluster.name = "anonymous";
  cluster.identity.clear();
  anonymize_labels(cluster);
  anonymize_member(cluster.nodes, &Node::node_set, "s");
  anonymize_member(cluster.profiles, &Profile::owner, "o");
  cluster.notes.clear();
  cluster.incoming.clear();
  for (Node& node : cluster.nodes) {
    // A drain's reason is free text.
    if (node.closure) node.closure->reason = node.closure->reason.substr(0, node.closure->reason.find(" ("));
  }
  for (Profile& profile : cluster.profiles) profile.labels.clear();
  for (const NodeId id : cluster.nodes.ids())
    cluster.nodes[id].name = numbered("n", index(id), cluster.nodes.size());
  for (const WorkloadId id : cluster.workloads.ids())
    cluster.workloads[id].name = numbered("w", index(id), cluster.workloads.size());
  cluster.aliases.clear();
  for (const FilterId id : cluster.filters.ids()) {
    cluster.filters[id].words = fmt::format("{} filter {}", name_of(cluster.filters[id].kind), index(id) + 1);
    cluster.filters[id].selectors.reset();
  }
  for (const RuleId id : cluster.rules.ids()) {
    cluster.rules[id].words = fmt::format("{} rule {}", name_of(cluster.rules[id].kind), index(id) + 1);
  }
  for (const BudgetId id : cluster.budgets.ids())
    cluster.budgets[id].words = fmt::format("budget {}", index(id) + 1);
}

}  // namespace evenkeel::formats
