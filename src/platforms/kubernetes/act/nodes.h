#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "platforms/kubernetes/api/client.h"
#include "platforms/kubernetes/decode/records.h"

/// The marks on nodes, and how they are changed without losing anyone else's.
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
  /// See closure_purpose().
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

/// See Platform::boot_id().
[[nodiscard]] std::string boot_id_of(Client& client, const std::string& name);

/// Makes `change` in one request, starting over from the fresh node if someone else wrote first.
/// Whether that altered anything.
bool change_node(Client& client, NodeMarks node, const std::function<void(NodeMarks&)>& change);

}  // namespace evenkeel::kubernetes
