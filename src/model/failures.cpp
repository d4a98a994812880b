#include "model/failures.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "base/text.h"

namespace evenkeel {
namespace {

/// Each placement that the search tries is held against every failure.
constexpr std::size_t kMostCombinations = 20'000;

void add_combinations(const std::vector<NodeId>& nodes, std::int64_t count, std::vector<Failure>& failures) {
  if (count == 1) {
    for (const NodeId id : nodes) failures.push_back({id});
    return;
  }
  std::vector<char> is_chosen(nodes.size());
  std::fill_n(is_chosen.begin(), std::min<std::int64_t>(count, std::ssize(nodes)), 1);
  for (bool more = !nodes.empty(); more; more = std::ranges::prev_permutation(is_chosen).found) {
    if (failures.size() == kMostCombinations) {
      throw PolicyError(
          fmt::format("--survive {}: there are more than {} ways to lose so many nodes. Give a "
                      "lower count, a label such as that of the racks, or --group-by.",
                      count, grouped(kMostCombinations)));
    }
    Failure& failure = failures.emplace_back();
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      if (is_chosen[at] != 0) failure.push_back(nodes[at]);
    }
  }
}

/// A node without the label fails alone.
void add_domains(const Cluster& cluster, const std::vector<NodeId>& nodes, const std::string& label,
                 std::vector<Failure>& failures) {
  std::map<std::string, Failure> by_value;
  for (const NodeId id : nodes) {
    if (const std::string* value = find_label(cluster.nodes[id].labels, label)) {
      by_value[*value].push_back(id);
    } else {
      failures.push_back({id});
    }
  }
  for (auto& entry : by_value) failures.push_back(std::move(entry.second));
}

}  // namespace

std::vector<Failure> failures_of(const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  const Policy& policy = context.policy();
  const bool is_asked = policy.survive != Survive::kNone;
  const std::string label = is_asked ? policy.survive_label : "";
  const auto has_label = [&](const Node& node) { return find_label(node.labels, label) != nullptr; };
  if (!label.empty() && std::ranges::none_of(cluster.nodes, has_label)) {
    throw PolicyError(
        fmt::format("--survive: no node has the label \"{}\". Give none, node, a count of nodes, or a label "
                    "of the nodes.",
                    label));
  }
  std::vector<Failure> failures;
  for (const BalanceGroup& pool : context.pools()) {
    std::vector<NodeId> up;
    std::ranges::copy_if(pool.nodes, std::back_inserter(up),
                         [&](NodeId id) { return cluster.nodes[id].power == Power::kOn; });
    if (label.empty()) {
      add_combinations(up, is_asked ? policy.survive_count : 1, failures);
    } else {
      add_domains(cluster, up, label, failures);
    }
  }
  return failures;
}

bool parse_survive(std::string_view text, Policy& policy) {
  const std::string word = lower_case(text);
  const bool is_word = word == "none" || word == "node";
  const bool is_number = word.find_first_not_of("+-.0123456789") == std::string::npos;
  const std::int64_t count = is_number ? parse_number<std::int64_t>(word).value_or(-1) : 1;
  if (count < 0 || word.find_first_of(" \t,=") != std::string::npos) return false;
  policy.survive = word == "none" || count == 0 ? Survive::kNone : Survive::kNode;
  policy.survive_count = std::max<std::int64_t>(1, count);
  policy.survive_label = is_word || is_number ? "" : text;
  return true;
}

std::string survive_text(const Policy& policy) {
  if (policy.survive == Survive::kNone) return "none";
  if (!policy.survive_label.empty()) return policy.survive_label;
  return policy.survive_count == 1 ? "node" : std::to_string(policy.survive_count);
}

std::string failure_in_words(const Policy& policy) {
  if (policy.survive == Survive::kNone) return "any one node";
  if (policy.survive_count > 1) return fmt::format("any {} nodes", policy.survive_count);
  return "any one " + survive_text(policy);
}

}  // namespace evenkeel
