#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platforms/kubernetes/api/client.h"
#include "platforms/kubernetes/decode/records.h"

/// The requests on single pods that moves and the scheduler are made of. Unless it says otherwise, each
/// throws as Client::fail() does.
namespace evenkeel::kubernetes {

struct Pod {
  std::string name_space;
  std::string name;
  std::string uid;
  Owner owner;
  Labels labels;
  std::string node;
  bool nominated = false;
  /// It carries evenkeel's scheduling gate.
  bool gated = false;
  bool ready = false;
  bool terminating = false;
  bool finished = false;
  bool ours_to_place = false;
  /// The scheduler's message, if it has tried and failed.
  std::string unschedulable;
  /// Why it will not become Ready by waiting, if that shows.
  std::string trouble;

  [[nodiscard]] std::string key() const { return name_space + "/" + name; }
};

struct Eviction {
  enum class Answer : std::uint8_t { kAccepted, kGone, kNotNow, kRefused };

  Answer answer = Answer::kAccepted;
  std::string message;
};

/// Reads the pod whose `key` is `namespace/name`, or returns nothing if there is none.
[[nodiscard]] std::optional<Pod> find_pod(Client& client, const std::string& key);
/// `query` selects, as in `labelSelector=a`. An empty namespace means all.
[[nodiscard]] std::vector<Pod> list_pods(Client& client, const std::string& name_space,
                                         const std::string& query);

/// Asks once for the eviction of this very pod, by its UID. A refusal that concerns the pod is an answer, not
/// an error.
[[nodiscard]] Eviction evict(Client& client, const Pod& pod, bool dry_run,
                             std::optional<std::int64_t> grace_period = {});

// Each of these may be repeated, and does nothing if the pod has gone.
void nominate(Client& client, const Pod& pod, const std::string& node);
void lift_gate(Client& client, const Pod& pod);
/// Takes the pod out of its ReplicaSet, which then starts another. It keeps serving.
void detach(Client& client, const Pod& pod);
/// Undoes that, for a pod as it was read before or after detach().
void reattach(Client& client, const Pod& pod);

/// Puts the pod on the node without checking that it fits. Returns false if the pod has gone or has a node.
bool bind_pod(Client& client, const Pod& pod, const std::string& node);
/// Sets the condition by which autoscalers and people learn that the pod has no place.
void mark_unschedulable(Client& client, const Pod& pod, const std::string& message);

/// Records an Event about the pod. A failure is ignored, since nothing depends on it.
void leave_event(Client& client, const Pod& pod, const std::string& reason, const std::string& message);

}  // namespace evenkeel::kubernetes
