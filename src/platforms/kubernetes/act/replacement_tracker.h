#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platforms/kubernetes/act/pods.h"

namespace evenkeel::kubernetes {

/// Tells which new pod replaces which old one. Nothing in Kubernetes links the two, so among the
/// replicas of one owner each new pod goes to the first move that asks.
class ReplacementTracker {
 public:
  explicit ReplacementTracker(Client& client) : client_(&client) {}

  /// Forgets what it has listed.
  void tick() { listed_.clear(); }

  /// Comes before `old` leaves.
  void expect_successor(const Pod& old);
  /// The replacement of `old`, as it is now. Nothing if it has yet to appear, or has been deleted.
  [[nodiscard]] std::optional<Pod> successor(const Pod& old);
  void forget(const Pod& old);
  /// Lets go of gated pods of this owner that no move waits for, as after a scaling up.
  void release_strays(const Pod& old);

  /// Stops further moves of the owner, and names its pods.
  std::vector<std::string> blame(const Pod& old);
  [[nodiscard]] bool is_blamed(const Pod& old) const { return blamed_.contains(old.owner.key); }

 private:
  struct Replicas {
    /// The UIDs of pods that are no one's new replacement.
    std::set<std::string> accounted;
    /// By the old pod's UID, its successor's, or empty.
    std::map<std::string, std::string> successors;

    [[nodiscard]] bool expects() const;
  };

  [[nodiscard]] std::vector<const Pod*> members(const Pod& old);

  Client* client_;
  std::map<std::pair<std::string, std::string>, std::vector<Pod>> listed_;
  std::map<std::string, Replicas> replacements_;
  std::set<std::string> blamed_;
};

}  // namespace evenkeel::kubernetes
