#pragma once

#include <cstdint>
#include <optional>

#include "platforms/kubernetes/settings.h"
#include "support/dumps.h"

/// Random cases with what a configuration file adds: power pools, house rules and descheduling policies.
namespace evenkeel::testing {

struct ConfiguredCase {
  /// The policy holds the pools and the house rules.
  RandomCase given;
  std::optional<kubernetes::Descheduling> descheduling;
  /// The cluster as a platform would show it, with its nodes in assorted power states. The house rules have
  /// yet to be imposed.
  Cluster observed;
};

/// Builds on the dump and the flags of random_case(seed).
[[nodiscard]] ConfiguredCase configured_case(std::uint64_t seed);

}  // namespace evenkeel::testing
