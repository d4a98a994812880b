#pragma once

#include <string>
#include <vector>

#include "io/byte_source.h"
#include "model/plan.h"
#include "model/policy.h"

namespace evenkeel::formats {

struct SavedPlan {
  Plan plan;
  /// One message for each action that names something which the cluster lacks, with its wave.
  std::vector<std::pair<std::int32_t, std::string>> strangers;
};

/// Reads what plan_json() wrote. The settings that the file records replace those in `policy`.
/// Throws InputError.
[[nodiscard]] SavedPlan read_plan(io::ByteSource& source, const Cluster& cluster, Policy& policy);

}  // namespace evenkeel::formats
