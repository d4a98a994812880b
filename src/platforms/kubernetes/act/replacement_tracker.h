#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platforms/kubernetes/act/pods.h"

/// Lets concurrent moves agree on which new pod is whose, and share one listing of each owner's pods in a
/// round of polls.
namespace evenkeel::kubernetes {

/// Tells which new pod replaces which old one. Nothing in Kubernetes links the two, so among the
/// replicas of one owner each new pod goes to the first move that asks.
class ReplacementTracker {
 public:
  explicit ReplacementTracker(Client& client) : client_(&client) {}

  /// Starts a round of polls, in which pods are listed anew.
  void tick() { listed_.clear(); }

  /// Notes which of the owner's pods exist already. Call it before `old` leaves.
  void expect_successor(const Pod& old);
  /// The replacement of `old`, as it is now, or nothing if it has yet to appear, or has been deleted.
  [[nodiscard]] std::optional<Pod> successor(const Pod& old);
  /// Ends the tracking of `old`, once its move is over.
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
