#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

/// A batch system's nodes and jobs in terms that all such systems share, and their lowering to the model.
/// Jobs never move, so this holds only what decides which nodes are needed. Memory is in bytes.
namespace evenkeel::batch {

/// Countable resources besides processors and memory, by the name under which users see them.
using Resources = std::map<std::string, Amount>;

/// Why a node takes no new jobs.
struct Drain {
  /// The system's word for it, which follows "it is".
  std::string state = "drained";
  /// The text that came with the drain. It tells evenkeel's drains from other people's.
  std::string reason;
  /// The system has closed the node by itself, so the drain is not evenkeel's whatever its reason says.
  bool is_automatic = false;
  /// The node may have booted in this very second. Slurm rounds a boot time anew at each registration, and
  /// takes one that is later than the resume for another reboot.
  bool must_settle = false;
};

struct BatchNode {
  Amount cpus = 0;
  Amount memory = 0;
  Resources resources;
  /// What all its jobs hold together, including jobs that the queue hides.
  Amount cpus_in_use = 0;
  Amount memory_in_use = 0;
  Resources resources_in_use;
  bool is_busy = false;
  /// In Unix seconds. Unset if the system does not say.
  std::optional<std::int64_t> last_busy;
  Labels labels;
  /// Anything else that can make the system treat it differently from a node with the same size and labels.
  std::string traits;

  Power power = Power::kOn;
  /// Whether its daemon answers, and a text that changes each time that the daemon starts, if there is one.
  bool responds = true;
  std::string boot_id;
  std::optional<Drain> drain;
  /// If set, a state that evenkeel does not understand, and so leaves the node alone in.
  std::string unknown_state;
  /// As in Node.
  std::string manager;
  std::string vital;

  /// kForSpare or kForMaintenance if evenkeel has drained the node, and otherwise empty.
  [[nodiscard]] std::string_view purpose() const;
};

using BatchNodes = std::map<std::string, BatchNode>;

/// The reason that evenkeel gives for a drain, and that BatchNode::purpose() recognises.
[[nodiscard]] std::string reason_for(std::string_view purpose);

struct RunningJob {
  std::string id;
  std::vector<std::string> nodes;
  Labels labels;
  /// Its processors, and the seconds until its time limit. Both are zero if the system does not say.
  Amount cpus = 0;
  std::int64_t seconds_left = 0;
};

/// Confines a job to some nodes. Constraints with the same words must allow the same nodes.
struct Constraint {
  /// A noun phrase: "partition gpu".
  std::string words;
  std::function<bool(const std::string& node)> allows;
};

struct Amounts {
  Amount cpus = 0;
  Amount memory = 0;
  Resources resources;
};

/// As Portion.
struct Tasks {
  Amounts each;
  std::int64_t count = 1;
  std::int64_t least_per_node = 1;
  std::int64_t most_per_node = kAnyCount;
};

/// As Layout.
struct Shape {
  /// What each of its nodes must meet, and what a number of them must meet besides.
  std::vector<Constraint> constraints;
  std::vector<std::pair<std::int64_t, Constraint>> partial_constraints;
  std::int64_t least_nodes = 1;
  std::int64_t most_nodes = kAnyCount;
  Amounts per_node;
  std::vector<Tasks> tasks;
  bool exclusive = false;
};

struct PendingJob {
  std::string id;
  /// Each component needs nodes of its own, in any one of its shapes. Most jobs have one of each.
  std::vector<std::vector<Shape>> components;
  /// How many tasks of an array could start at once.
  std::int64_t copies = 1;
  /// If set, why more nodes would not start it: "Slurm holds it for Dependency".
  std::string hold;
  /// The system has tried the nodes that are up, and found no room.
  bool lacks_nodes = false;
  /// The system keeps it waiting for the sake of an earlier job.
  bool is_outranked = false;
  /// When the system last tried to start it, by its own clock. Zero if it does not say.
  std::int64_t tried_at = 0;
  /// If only some of those tries could start it, the seconds between two that could.
  std::int64_t tries_apart = 0;
  /// All its processors, and its time limit in seconds. Both are zero if the system does not say.
  Amount cpus = 0;
  std::int64_t seconds = 0;
  /// It is no job, but keeps nodes open for one that is to come.
  bool is_reservation = false;
};

struct BatchState {
  /// The cluster's name.
  std::string name;
  BatchNodes nodes;
  std::vector<RunningJob> running;
  /// In the order in which the system would start them.
  std::vector<PendingJob> pending;
  /// Whether a node that is idle and up always has a `last_busy`. Otherwise evenkeel times idle nodes itself.
  bool knows_idle_times = false;
  /// As in Cluster.
  std::vector<std::string> notes;
};

/// How a batch system is called.
struct Naming {
  /// In messages: "Slurm".
  std::string_view name;
  /// The flag that selects it, without dashes. It also starts each cluster's identity, so it must never
  /// change.
  std::string_view flag;

  [[nodiscard]] std::string identity_of(const std::string& cluster) const {
    return std::string(flag) + "/" + cluster;
  }
};

/// Holds each outranked job that a backfilling scheduler would not start even with every node on, because
/// that would delay an earlier job with the same constraints. Such a hold ends with the jobs that are
/// running.
void hold_behind_reservations(BatchState& state);

/// The name of a pending job's workload.
[[nodiscard]] std::string workload_name(const PendingJob& job);

/// The model of a cluster. A pure function of its arguments; `now` is in Unix seconds.
[[nodiscard]] Cluster lower(const BatchState& state, const Naming& naming, std::int64_t now);

}  // namespace evenkeel::batch
