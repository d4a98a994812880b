#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What a job's --constraint asks of its nodes.
namespace evenkeel::slurm {

/// Whether a node meets `a&b`, `a|b` or such terms in parentheses. Slurm reads them from left to right.
[[nodiscard]] bool has_features(const std::vector<std::string>& features, std::string_view wanted);

/// One way to meet a constraint, in expressions for has_features().
struct FeatureChoice {
  /// For every node. It is empty if any will do.
  std::string of_all;
  /// From terms such as `big*2`, which so many of the nodes must meet.
  std::vector<std::pair<std::string, std::int64_t>> counted;
};

/// There is one choice for each option in `[rack1|rack2]`, where all nodes must have the same. Any other
/// constraint has just one.
[[nodiscard]] std::vector<FeatureChoice> feature_choices(std::string_view wanted);

}  // namespace evenkeel::slurm
