#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What a job's --constraint asks of its nodes.
namespace evenkeel::slurm {

/// `a&b`, `a|b` and brackets. Counts, as in `a*2`, concern the job as a whole and pass here.
[[nodiscard]] bool has_features(const std::vector<std::string>& features, std::string_view wanted);

/// The terms such as `big*2`, which so many of a job's nodes must meet.
[[nodiscard]] std::vector<std::pair<std::string, std::int64_t>> counted_features(std::string_view wanted);

}  // namespace evenkeel::slurm
