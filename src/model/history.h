#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/step.h"

/// What runs have done, as the journal holds it, and how that holds workloads back in later plans.
namespace evenkeel {

/// What earlier runs did, as far as a plan depends on it.
struct History {
  /// When each workload last arrived, in Unix seconds, under the name that it has now.
  std::map<std::string, std::int64_t> moved_at;
};

enum class Outcome : std::uint8_t {
  kUnderWay,
  kDone,
  /// The workload runs, but not where it was planned to.
  kMissed,
  kFailed,
  /// The cluster changed first, so nothing was done.
  kOvertaken,
  /// The run was stopped first, so nothing was done.
  kCancelled,
  /// The run ended before the result was known.
  kInterrupted,
};

/// One step as the journal holds it.
struct Entry {
  std::int64_t id = 0;
  std::int64_t run = 0;
  std::string cluster;
  Step step;
  Outcome outcome = Outcome::kUnderWay;
  std::string note;
  /// The platform's name for the work under way, by which a later run can find it.
  std::string handle;
  /// In Unix seconds. `ended` is zero until then.
  std::int64_t begun = 0;
  std::int64_t ended = 0;
};

enum class Verdict : std::uint8_t { kApproved, kRejected };

/// What a person has said to a plan that the daemon held.
struct Decision {
  std::string plan;
  Verdict verdict = Verdict::kApproved;
  std::string by;
  /// In Unix seconds.
  std::int64_t time = 0;
  /// The daemon adds these two when it takes the decision up: the cluster's name, and what became of it.
  std::string cluster;
  std::string note;
};

/// Gives a protection to these workloads alone. Unknown names are skipped.
void protect(Cluster& cluster, const std::vector<std::string>& workloads, const Protection& protection);

/// Keeps each workload that moved within the last `seconds` where it is, except for a drain.
void cool_down(Cluster& cluster, const History& history, std::int64_t now, std::int64_t seconds);

}  // namespace evenkeel
