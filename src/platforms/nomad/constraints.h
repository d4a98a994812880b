#pragma once

#include <functional>
#include <optional>
#include <string>

#include "platforms/nomad/records.h"

/// Judges constraints and affinities as Nomad's scheduler does. It tries no closed or stopped node, so its
/// own verdicts cannot say which of those would suit a job.
namespace evenkeel::nomad {

using NodeTest = std::function<bool(const NodeRecord&)>;

/// Returns what a target such as `${meta.rack}` is on a node, or nothing if the node lacks it. Any text that
/// does not start with `${` stands for itself.
[[nodiscard]] std::optional<std::string> value_of(const std::string& target, const NodeRecord& node);

/// An unknown operand, and a pattern or a version that cannot be read, hold on no node.
[[nodiscard]] NodeTest test_for(const Constraint& constraint);

}  // namespace evenkeel::nomad
