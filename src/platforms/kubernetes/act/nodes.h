#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "platforms/kubernetes/api/client.h"
#include "platforms/kubernetes/decode/records.h"

/// Reads and changes the cordons, taints and annotations of nodes, without losing those that others have set.
namespace evenkeel::kubernetes {

struct NodeMarks {
  struct TimedTaint {
    Taint taint;
    std::string added;

    bool operator==(const TimedTaint&) const = default;
  };

  std::string name;
  std::string version;
  std::vector<TimedTaint> taints;
  bool cordoned = false;
  /// Why evenkeel has cordoned the node, as closure_purpose() reads it.
  std::string closed_for;
  /// Our annotation is there, even if its cordon is not.
  bool annotated = false;

  [[nodiscard]] bool has_taint(std::string_view key) const;
  void drop_taint(std::string_view key);
  /// Leaves a node that is already cordoned as it is, unless a spare of ours is now to be maintained.
  void close(std::string_view purpose);
  /// Lifts a cordon of ours, and never another's.
  void open();

  bool operator==(const NodeMarks&) const = default;
};

[[nodiscard]] std::vector<NodeMarks> list_nodes(Client& client);
[[nodiscard]] std::optional<NodeMarks> find_node(Client& client, const std::string& name);

/// Returns a text that changes with each boot of the node, or an empty one while the node is not Ready.
[[nodiscard]] std::string boot_id_of(Client& client, const std::string& name);

/// Makes `change` in one request, starting over from the fresh node if someone else wrote first.
/// Returns whether that altered anything.
bool change_node(Client& client, NodeMarks node, const std::function<void(NodeMarks&)>& change);

}  // namespace evenkeel::kubernetes
