#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

/// The size of a workload that a user asks about, as with `place` and `power reserve`.
namespace evenkeel {

/// A workload that does not exist yet. A platform adds it as one that waits, under its own rules.
struct NewWorkload {
  static constexpr std::string_view kName = "new/workload";

  Amount millicores = 0;
  Amount memory = 0;
  std::vector<std::string> tags;
  /// If set, it is this stopped workload instead, by its name, number or alias, and the rest is unused.
  std::string existing;
  /// It is to be started, and not only asked about.
  bool starts = false;
};

/// Files in the platform's own format, whose workloads it adds as waiting ones.
struct Manifests {
  std::vector<std::string> added;
  /// This one must describe a single workload, of which one replica is added under NewWorkload::kName.
  std::string of_new_workload;
};

}  // namespace evenkeel
