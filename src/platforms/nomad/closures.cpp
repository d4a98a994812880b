#include "platforms/nomad/closures.h"

#include <fmt/core.h>

#include "base/text.h"
#include "io/json/json_writer.h"
#include "platforms/nomad/inventory.h"

namespace evenkeel::nomad {
namespace {

/// All three are by node id. A closure is "INDEX PURPOSE", a note on steering is "INDEX", and a remembered
/// node is the API's reply.
constexpr std::string_view kClosed = "closed";
constexpr std::string_view kSteering = "steering";
constexpr std::string_view kRemembered = "nodes";

/// Whether the node has been ineligible since the note was made, and nobody else has drained it.
bool still_stands(const std::string& note, const NodeRecord& node) {
  const std::int64_t index = parse_number<std::int64_t>(note.substr(0, note.find(' '))).value_or(0);
  return !node.is_eligible && node.opened_at <= index && (node.drained_at <= index || node.has_our_drain);
}

}  // namespace

void Closures::annotate(Records& records, bool tidies) {
  for (const auto& [id, note] : store_.read(kSteering)) {
    if (const auto node = records.nodes.find(id);
        node != records.nodes.end() && still_stands(note, node->second))
      node->second.is_eligible = true;
  }
  std::set<std::string> names;
  for (const NodeRecord& node : records.nodes | std::views::values) names.insert(node.name);
  state::Notes remembered;
  state::Notes dropped;
  for (const auto& [id, note] : store_.read(kClosed)) {
    const auto known = records.nodes.find(id);
    bool stands = known != records.nodes.end() && still_stands(note, known->second);
    if (known == records.nodes.end()) {
      if (remembered.empty()) remembered = store_.read(kRemembered);
      io::JsonParser parser;
      NodeRecord node = remembered.contains(id) ? decode_node(parser.parse(remembered.at(id))) : NodeRecord{};
      node.status = "down";
      // A node that boots with an empty data folder joins under a new id.
      stands = !node.name.empty() && !names.contains(node.name);
      if (stands) records.nodes[id] = std::move(node);
    }
    if (stands) {
      records.closures[id] = note.substr(note.find(' ') + 1);
    } else {
      dropped[id] = "";
    }
  }
  if (!tidies || dropped.empty()) return;
  store_.post(kClosed, dropped);
  store_.post(kRemembered, dropped);
}

void Closures::close(const NodeRecord& node, std::string_view purpose) {
  const io::Reply reply = api_.send("GET", node_path(node.id));
  // A forgotten node is closed already, and only its purpose changes.
  const bool is_forgotten = reply.status == io::http::kNotFound;
  if (!is_forgotten) {
    api_.require(reply, node_path(node.id));
    store_.post(kRemembered, {{node.id, reply.body}});
  }
  store_.post(kClosed, {{node.id, fmt::format("{} {}", node.modify_index, purpose)}});
  if (!is_forgotten) set_eligible(node.id, false);
}

void Closures::open(const NodeRecord& node) {
  if (node.is_draining) {
    api_.post(node_path(node.id) + "/drain", R"({"DrainSpec": null, "MarkEligible": true})");
  } else if (read_node(node.id)) {
    set_eligible(node.id, true);
  }
  store_.post(kClosed, {{node.id, ""}});
  store_.post(kRemembered, {{node.id, ""}});
}

bool Closures::confirm_empty(const NodeRecord& node, io::Clock& clock) {
  constexpr double kLongestDrain = 10;
  const std::string path = node_path(node.id) + "/drain";
  api_.post(
      path,
      R"({"DrainSpec": {"Deadline": 0, "IgnoreSystemJobs": true}, "Meta": {"evenkeel": "before a shutdown"}})");
  for (const double due = clock.now() + kLongestDrain; clock.now() < due; clock.sleep(0.05)) {
    const std::optional<NodeRecord> now = read_node(node.id);
    if (!now || !now->is_draining) return now && now->is_drain_complete;
  }
  api_.post(path, R"({"DrainSpec": null, "MarkEligible": false, "Meta": {"evenkeel": "it has work"}})");
  return false;
}

void Closures::begin_steering(const std::vector<const NodeRecord*>& nodes) {
  state::Notes notes;
  for (const NodeRecord* node : nodes) notes[node->id] = std::to_string(node->modify_index);
  if (!notes.empty()) store_.post(kSteering, notes);
  for (const NodeRecord* node : nodes) set_eligible(node->id, false);
}

std::vector<std::string> Closures::end_steering() {
  state::Notes notes = store_.read(kSteering);
  std::vector<std::string> opened;
  for (auto& [id, note] : notes) {
    if (const std::optional<NodeRecord> node = read_node(id);
        node && !node->is_draining && still_stands(note, *node)) {
      set_eligible(id, true);
      opened.push_back(node->name);
    }
    note.clear();
  }
  if (!notes.empty()) store_.post(kSteering, notes);
  return opened;
}

void Closures::set_eligible(const std::string& id, bool eligible) {
  api_.post(node_path(id) + "/eligibility",
            io::compact({{"Eligibility", eligible ? "eligible" : "ineligible"}}));
}

std::optional<NodeRecord> Closures::read_node(const std::string& id) {
  std::optional<NodeRecord> node;
  api_.get(node_path(id), [&](io::Json json) { node = decode_node(json); });
  return node;
}

}  // namespace evenkeel::nomad
