#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "model/ids.h"
#include "model/rule.h"

/// An operator's descheduling policy, lowered to tasks that name no platform. Each task is one problem, with
/// the workloads that may be moved or evicted to mend it.
namespace evenkeel {

inline constexpr std::int64_t kAnyNumber = std::numeric_limits<std::int32_t>::max();

enum class TaskKind : std::uint8_t {
  /// Each of the workloads is stopped, and its replacement left to the platform.
  kEvict,
  /// Each goes to another node.
  kRehome,
  /// Each goes to a node that it likes better.
  kPlease,
  /// Those that crowd a domain go to one that they do not crowd.
  kDisperse,
  /// Nodes above a high mark give work to nodes below every low mark.
  kShed,
  /// Nodes below every low mark give all their work to the others.
  kEmpty,
};

/// The low and high marks of one resource, in millionths of a node's capacity.
struct Watermarks {
  ResourceId resource{};
  std::int64_t low = 0;
  std::int64_t high = 0;
  /// Load that no workload accounts for.
  std::map<NodeId, std::int64_t> unowned;

  bool operator==(const Watermarks&) const = default;
};

/// One problem that the operator's policy wants mended, with the workloads that may be taken for it.
struct DeschedulingTask {
  TaskKind kind = TaskKind::kEvict;
  /// A noun phrase: "duplicates of shop/web".
  std::string words;
  /// The most expendable workload comes first.
  std::vector<WorkloadId> workloads;
  /// Those of them that the policy itself protects, and why.
  std::map<WorkloadId, std::string> spared;
  /// What a destination must pass, besides the workload's own rules.
  std::vector<FilterId> targets;
  /// An eviction happens only if there is such a destination.
  bool needs_room = false;

  /// For kDisperse: a spread, or an apart rule that lets `most` of the `counted` share a domain.
  Rule rule;
  std::vector<WorkloadId> counted;
  std::int64_t most = 1;

  /// The rest is for kShed and kEmpty.
  std::vector<Watermarks> marks;
  bool measured = false;
  /// The marks are distances from the mean of the nodes.
  bool around_mean = false;
  /// Nothing is done unless more nodes than this are below the low marks.
  std::int64_t too_few_nodes = 0;
  std::int64_t most_per_node = kAnyNumber;

  bool operator==(const DeschedulingTask&) const = default;
};

struct DeschedulingTasks {
  /// The most urgent task comes first.
  std::vector<DeschedulingTask> list;
  /// Work leaves and arrives only here.
  NodeSet nodes;
  /// What a workload's destination must pass in every task, because one would move it off again.
  std::map<WorkloadId, std::vector<FilterId>> demands;
  std::int64_t most_per_node = kAnyNumber;
  /// This limit is for workloads whose names are the same up to the first slash.
  std::int64_t most_per_prefix = kAnyNumber;

  bool operator==(const DeschedulingTasks&) const = default;
};

}  // namespace evenkeel
