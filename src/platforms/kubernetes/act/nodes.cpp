#include "platforms/kubernetes/act/nodes.h"

#include <algorithm>

#include "io/json/json_writer.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

constexpr int kMostConflicts = 8;

std::string path_of(const std::string& name) { return "/api/v1/nodes/" + io::url_encoded(name); }

NodeMarks marks_of(io::Json json) {
  const io::Json metadata = json["metadata"];
  NodeMarks node{.name = metadata["name"].string(),
                 .version = metadata["resourceVersion"].string(),
                 .cordoned = json["spec"]["unschedulable"].flag(),
                 .closed_for = closure_purpose(json),
                 .annotated = metadata["annotations"][kClosedMark].present()};
  for (const io::Json taint : json["spec"]["taints"].elements()) {
    node.taints.push_back({{taint["key"].string(), taint["value"].string(), taint["effect"].string()},
                           taint["timeAdded"].string()});
  }
  return node;
}

io::OrderedJson or_null(const std::string& text) {
  return text.empty() ? io::OrderedJson() : io::OrderedJson(text);
}

io::OrderedJson patch_for(const NodeMarks& old, const NodeMarks& node) {
  io::OrderedJson metadata{{"resourceVersion", old.version}};
  io::OrderedJson spec = io::OrderedJson::object();
  if (node.annotated != old.annotated || node.closed_for != old.closed_for) {
    metadata["annotations"] = {{std::string(kClosedMark), or_null(node.closed_for)}};
  }
  if (node.cordoned != old.cordoned) spec["unschedulable"] = node.cordoned;
  if (node.taints != old.taints) {
    io::OrderedJson taints = io::OrderedJson::array();
    for (const auto& [taint, added] : node.taints) {
      taints.push_back({{"key", taint.key},
                        {"value", taint.value},
                        {"effect", taint.effect},
                        {"timeAdded", or_null(added)}});
    }
    spec["taints"] = taints;
  }
  return {{"metadata", metadata}, {"spec", spec}};
}

}  // namespace

bool NodeMarks::has_taint(std::string_view key) const {
  return std::ranges::any_of(taints, [&](const TimedTaint& own) { return own.taint.key == key; });
}

void NodeMarks::drop_taint(std::string_view key) {
  std::erase_if(taints, [&](const TimedTaint& own) { return own.taint.key == key; });
}

void NodeMarks::close(std::string_view purpose) {
  if (cordoned && (closed_for != kForSpare || purpose != kForMaintenance)) return;
  cordoned = annotated = true;
  closed_for = purpose;
}

void NodeMarks::open() {
  annotated = false;
  if (std::exchange(closed_for, "").empty()) return;
  cordoned = false;
  // Kubernetes would remove it too, but only a moment later.
  drop_taint(kCordonTaint);
}

std::vector<NodeMarks> list_nodes(Client& client) {
  std::vector<NodeMarks> nodes;
  client.list("Node", "/api/v1/nodes", [&](io::Json json) { nodes.push_back(marks_of(json)); });
  return nodes;
}

std::optional<NodeMarks> find_node(Client& client, const std::string& name) {
  const io::Json json = client.fetch(path_of(name));
  return json.present() ? std::optional(marks_of(json)) : std::nullopt;
}

std::string boot_id_of(Client& client, const std::string& name) {
  const io::Json status = client.fetch(path_of(name))["status"];
  for (const io::Json condition : status["conditions"].elements()) {
    if (condition["type"].text() != "Ready" || condition["status"].text() != "True") continue;
    // A kubelet reports as it starts, so the heartbeat serves where there is no boot id.
    const std::string boot = status["nodeInfo"]["bootID"].string();
    return boot.empty() ? "up " + condition["lastHeartbeatTime"].string() : boot;
  }
  return {};
}

bool change_node(Client& client, NodeMarks node, const std::function<void(NodeMarks&)>& change) {
  for (int conflicts = 0;; ++conflicts) {
    NodeMarks wanted = node;
    change(wanted);
    if (wanted == node) return false;
    const io::Reply reply = client.patch(path_of(node.name), Patch::kMerge, patch_for(node, wanted));
    if (reply.ok()) return true;
    const bool overtaken = reply.status == io::http::kConflict || reply.status == io::http::kNotFound;
    if (!overtaken || conflicts == kMostConflicts) client.fail("change node " + node.name, reply);
    auto fresh = find_node(client, node.name);
    if (!fresh) return false;
    node = std::move(*fresh);
  }
}

}  // namespace evenkeel::kubernetes
