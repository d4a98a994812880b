#pragma once

#include <functional>
#include <memory>

#include "platform/platform.h"
#include "platforms/kubernetes/act/replacement_tracker.h"
#include "platforms/kubernetes/act/steering.h"

/// Moves a pod. Kubernetes has no such call, so a move evicts the pod and steers the replacement that its
/// owner makes.
namespace evenkeel::kubernetes {

/// The moves of the present wave, which our scheduler must keep out of the way of.
struct Traffic {
  std::set<std::string> owners;
  std::set<std::string> targets;
};

/// What the moves of one run share.
struct Movers {
  Client& client;
  ReplacementTracker& replacements;
  Steering& steering;
  Traffic& traffic;
  bool surge = false;
  std::optional<std::int64_t> grace_period;
  /// Throws unless this run may still act.
  std::function<void()> require_lock;
  /// Takes the name of each replacement that has started.
  std::function<void(const std::string&)> remember;
  /// Reads the cluster as it is now.
  std::function<Cluster()> observe;
};

/// The operation is done when the replacement is Ready and the old pod has gone. An eviction is not steered,
/// and waits for a replacement only if the old pod was serving.
[[nodiscard]] std::unique_ptr<platform::Operation> pod_move(Movers movers, Step step);

}  // namespace evenkeel::kubernetes
