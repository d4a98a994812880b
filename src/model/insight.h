#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/owners.h"
#include "model/policy.h"

/// What the core can tell about a cluster besides a plan: the answers of `status`, `explain` and `place`.
namespace evenkeel {

enum class Obstacle : std::uint8_t { kClosed, kOtherPool, kFilter, kCapacity, kRule, kMaxLoad };

/// The nodes that refuse a workload for one cause.
struct Refusal {
  Obstacle obstacle = Obstacle::kClosed;
  std::string words;
  std::vector<NodeId> nodes;
};

/// Where one workload could go as things stand.
struct FitResult {
  std::vector<NodeId> possible;
  std::vector<Refusal> refusals;
};

struct BrokenRule {
  Mend kind = Mend::kPlacement;
  std::string words;
  /// The rule is unset where a filter is broken.
  std::optional<RuleId> rule;
  std::vector<WorkloadId> workloads;
  std::vector<NodeId> nodes;
};

struct WaitingWork {
  WorkloadId workload{};
  std::string cause;
  bool has_room = false;
};

struct Group {
  RuleId rule{};
  std::vector<WorkloadId> members;
  bool broken = false;
  Amount cpu = 0;
  Amount memory = 0;
  Amount disk = 0;
};

/// Workloads that a failure would leave down for one cause.
struct Casualties {
  /// A clause: "there is no room for it".
  std::string cause;
  /// The first failure found that does so. It is empty if any failure of a workload's own node does.
  std::vector<NodeId> failure;
  std::vector<WorkloadId> workloads;
};

struct FailoverReport {
  /// The nodes of each failure after which work would find no other node.
  std::vector<NodeId> irreplaceable;
  /// No workload is listed twice.
  std::vector<Casualties> casualties;
  /// The workloads whose disks and devices have not been read, and which are taken to run anywhere.
  std::int64_t unexamined = 0;
};

struct Status {
  std::vector<BrokenRule> broken;
  std::vector<WaitingWork> waiting;
  std::vector<Group> groups;
  /// The nodes whose work would not fit on the rest.
  std::vector<NodeId> irreplaceable;
  std::vector<Casualties> casualties;
  /// As in FailoverReport.
  std::int64_t unexamined = 0;
};

struct Explanation {
  std::string subject;
  /// Sentences, the answer first.
  std::vector<std::string> verdict;
  /// This is set only where the subject is a workload.
  std::optional<FitResult> options;
  /// The lists of workloads that the verdict names.
  Mentions mentions;
};

}  // namespace evenkeel
