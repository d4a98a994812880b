// The details of a node, a workload or an owner, and the answers to questions. Both are reports in JSON.
#include <fmt/core.h>

#include <algorithm>

#include "daemon/web/page_data.h"
#include "formats/json_writing.h"
#include "model/words.h"
#include "planner/planner.h"
#include "report/views.h"

namespace evenkeel::daemon {
namespace {

constexpr std::size_t kMostListedWorkloads = 250;
constexpr std::size_t kMostShownBlocks = 200;

/// Charts have no form here, and give null.
struct BlockWriter {
  io::OrderedJson operator()(const report::Heading& own) const { return {{"heading", own.text}}; }
  io::OrderedJson operator()(const report::Paragraph& own) const { return {{"paragraph", own.text}}; }
  io::OrderedJson operator()(const report::Grid& own) const {
    const auto texts = [](const std::vector<report::Cell>& row) {
      return formats::list_of(row, [](const report::Cell& cell) { return cell.text; });
    };
    return {{"header", own.header}, {"rows", formats::list_of(own.rows, texts)}};
  }
  io::OrderedJson operator()(const report::Notes& own) const {
    const auto texts = [](const report::Note& note) {
      return io::OrderedJson::array({note.subject, note.text});
    };
    return {{"header", io::OrderedJson::array()}, {"rows", formats::list_of(own.entries, texts)}};
  }
  io::OrderedJson operator()(const report::Chart& /*chart*/) const { return {}; }
  io::OrderedJson operator()(const report::Plot& /*plot*/) const { return {}; }
};

io::OrderedJson document_json(std::string_view format, const report::Document& document) {
  io::OrderedJson blocks = io::OrderedJson::array();
  for (const auto& block : document.blocks | std::views::take(kMostShownBlocks)) {
    if (io::OrderedJson own = std::visit(BlockWriter{}, block); !own.is_null())
      blocks.push_back(std::move(own));
  }
  return {{"format", format}, {"title", document.title}, {"blocks", std::move(blocks)}};
}

void add_facts(const Cluster& cluster, const Node& node, report::Document& document) {
  report::Notes facts{{{"power", std::string(name_of(node.power))}}};
  for (const ResourceId id : cluster.resources.ids()) {
    if (node.capacity[id] > 0)
      facts.entries.push_back(
          {cluster.resources[id].name, amount_text(node.capacity[id], cluster.resources[id].unit)});
  }
  if (node.price) facts.entries.push_back({"price", hourly_text(*node.price) + " an hour"});
  for (const auto& [key, value] : node.labels | std::views::take(kMostShownBlocks))
    facts.entries.push_back({key, value});
  document.blocks.emplace_back(report::Heading{"Size and labels"});
  document.blocks.emplace_back(std::move(facts));
}

}  // namespace

std::string details_json(const Planned& planned, const std::string& name, const Explanation& explanation) {
  const Cluster& cluster = planned.cluster;
  const PlanningContext context = planned.context();
  report::Document document = report::explanation_view(cluster, explanation);
  if (const auto node = cluster.find_node(name)) add_facts(cluster, cluster.nodes[*node], document);
  std::vector<WorkloadId> workloads = planner::workloads_meant_by(cluster, name);
  const auto size_of = [&](WorkloadId id, ResourceId resource) {
    return amount_of(cluster, id, resource == kCpu ? context.limited().front() : context.limited().back());
  };
  std::ranges::stable_sort(workloads, std::greater{}, [&](WorkloadId id) { return size_of(id, kMemory); });
  io::OrderedJson json = document_json("evenkeel.details/1", document);
  json["all_workloads"] = workloads.size();
  json["workloads"] =
      formats::list_of(workloads | std::views::take(kMostListedWorkloads), [&](WorkloadId id) {
        const Workload& own = cluster.workloads[id];
        return io::OrderedJson{{"name", own.name},
                               {"alias", cluster.alias_of(id)},
                               {"owner", cluster.profile_of(id).owner},
                               {"node", own.node ? cluster.nodes[*own.node].name : ""},
                               {"cpu", amount_text(size_of(id, kCpu), Unit::kMillicores)},
                               {"memory", amount_text(size_of(id, kMemory), Unit::kBytes)}};
      });
  return io::compact(json);
}

std::string answer_json(const report::Document& document) {
  return io::compact(document_json("evenkeel.answer/1", document));
}

}  // namespace evenkeel::daemon
