#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "model/amount.h"

/// What a batch job asks for. Unlike other work, a job may span nodes, and leaves it to the scheduler how
/// many it gets and how its tasks are spread over them.
namespace evenkeel {

/// Stands for "no limit" in a count of nodes or tasks. No such count is larger.
inline constexpr std::int64_t kAnyCount = std::int64_t{1} << 40;
/// The limits of Portion::least_per_node and of JobRequest::copies.
inline constexpr std::int64_t kMostPerNode = std::int64_t{1} << 20;
inline constexpr std::int64_t kMostCopies = std::int64_t{1} << 20;

/// Equal units that are spread over a job's nodes: its tasks, or GPUs that it asks for as a whole.
struct Portion {
  std::vector<Request> each;
  std::int64_t count = 1;
  /// A node must have room for the first number, and takes no more than the second.
  std::int64_t least_per_node = 1;
  std::int64_t most_per_node = kAnyCount;

  auto operator<=>(const Portion&) const = default;
};

/// So many of a job's nodes must pass a filter.
struct Quota {
  FilterId filter{};
  std::int64_t nodes = 1;

  auto operator<=>(const Quota&) const = default;
};

/// One way to run a job. `per_node` and the portions describe the same job from different sides, so of each
/// resource a node gives the most that any one of them needs, and not their sum.
struct Layout {
  std::vector<FilterId> filters;
  std::vector<Quota> quotas;
  std::int64_t least_nodes = 1;
  std::int64_t most_nodes = kAnyCount;
  std::vector<Request> per_node;
  std::vector<Portion> portions;
  /// It shares no node with other work.
  bool exclusive = false;

  auto operator<=>(const Layout&) const = default;
};

/// Any one of its layouts will do, as for a job that names several partitions.
using Component = std::vector<Layout>;

struct JobRequest {
  /// All start together, each on nodes of its own. Work that is no batch job has none.
  std::vector<Component> components;
  /// How many such jobs could start at once, as the tasks of an array do.
  std::int64_t copies = 1;
  /// If set, sentences on why the job is not treated as it asks, which a plan passes on to the operator.
  std::string notice;

  bool operator==(const JobRequest&) const = default;
};

}  // namespace evenkeel
