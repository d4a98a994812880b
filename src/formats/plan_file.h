#pragma once

#include <string>
#include <vector>

#include "io/byte_source.h"
#include "io/chatter.h"
#include "model/policy.h"
#include "model/step.h"

/// Reads saved and hand-written plans. Only their form is checked here, and the checker judges the rest.
namespace evenkeel::formats {

struct SavedPlan {
  std::string cluster;
  /// The identity of the cluster that the plan was made for, or nothing if that is unknown.
  std::string identity;
  /// A hand-written plan may have none. Then `policy` holds only what its actions drain and open.
  bool has_policy = false;
  Policy policy;
  std::vector<std::string> assumes;
  std::vector<Step> steps;
  std::vector<Finding> findings;
  bool cut_short = false;
};

/// Reads what plan_json() wrote, even if ssh or a container's shell put `chatter` around it. Throws
/// InputError.
[[nodiscard]] SavedPlan read_plan(io::ByteSource& source, const io::Chatter& chatter);

}  // namespace evenkeel::formats
