#include <fmt/core.h>

#include "model/words.h"
#include "report/views.h"

namespace evenkeel::report {

Document explanation_view(const Cluster& cluster, const Explanation& explanation) {
  constexpr std::size_t kMostNames = 8;
  Document document{explanation.subject};
  if (!cluster.assumes.empty())
    document.title = fmt::format("Assuming {}: {}", join(cluster.assumes, " "), document.title);
  for (const std::string& sentence : explanation.verdict)
    document.blocks.emplace_back(Paragraph{by_owner(cluster, sentence, explanation.mentions)});
  if (!explanation.options) return document;

  const auto listed = [&](const std::vector<NodeId>& nodes) {
    return fmt::format("{}: {}", count_of(std::ssize(nodes), "node"),
                       some_of(names_of(cluster, nodes), kMostNames));
  };
  const auto& [possible, refusals] = *explanation.options;
  if (!possible.empty()) {
    document.blocks.emplace_back(Heading{"Would take it now"});
    document.blocks.emplace_back(Paragraph{listed(possible)});
  }
  if (!refusals.empty()) {
    Notes notes;
    for (const Refusal& refusal : refusals) notes.entries.push_back({refusal.words, listed(refusal.nodes)});
    document.blocks.emplace_back(Heading{"Refuse it now"});
    document.blocks.emplace_back(std::move(notes));
  }
  return document;
}

}  // namespace evenkeel::report
