#pragma once

#include <string>
#include <vector>

#include "platforms/nomad/api.h"
#include "platforms/nomad/records.h"
#include "state/state_store.h"

/// Makes nodes ineligible and eligible. Nomad keeps no reason for that, so each closure is first noted in the
/// state store, with the index of Nomad's log at that time. A node's later events tell whether it still
/// stands.
namespace evenkeel::nomad {

class Closures {
 public:
  Closures(Api& api, state::StateStore& store) : api_(api), store_(store) {}

  /// Adds evenkeel's closures, and the closed nodes that Nomad has forgotten since they went down. Nodes that
  /// are closed only to steer a move are shown as open. With `tidies`, notes that no longer hold are dropped.
  void annotate(Records& records, bool tidies);

  /// The caller holds the lock for the rest. A node keeps its size and attributes in the note.
  void close(const NodeRecord& node, std::string_view purpose);
  void open(const NodeRecord& node);
  /// Asks the servers whether the closed node is empty, which they know even of namespaces that the token
  /// lacks. That takes a drain, which is cancelled unless it ends at once.
  [[nodiscard]] bool confirm_empty(const NodeRecord& node, io::Clock& clock);

  /// Closes these nodes until end_steering(), which returns the names of those that it has opened.
  void begin_steering(const std::vector<const NodeRecord*>& nodes);
  std::vector<std::string> end_steering();

 private:
  void set_eligible(const std::string& id, bool eligible);
  [[nodiscard]] std::optional<NodeRecord> read_node(const std::string& id);

  Api& api_;
  state::StateStore& store_;
};

}  // namespace evenkeel::nomad
