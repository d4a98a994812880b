#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/policy.h"

/// Flag values. Each reader throws PolicyError naming the flag and what it takes.
namespace evenkeel::cli {

[[nodiscard]] double read_number(std::string_view flag, std::string_view text, double low, double high);
[[nodiscard]] std::int64_t read_count(std::string_view flag, std::string_view text, std::int64_t low,
                                      std::int64_t high);
/// A percentage or a number of points, with or without `%`.
[[nodiscard]] Share read_share(std::string_view flag, std::string_view text, double low);
/// A number of seconds, or a duration such as `500ms`.
[[nodiscard]] double read_seconds(std::string_view flag, std::string_view text);
/// The position of `text` among `choices`.
[[nodiscard]] std::size_t read_choice(std::string_view flag, std::string_view text,
                                      std::span<const std::string_view> choices);
/// The words of a flag that takes comma-separated lists and may be repeated.
[[nodiscard]] std::vector<std::string> split_lists(const std::vector<std::string>& lists);

}  // namespace evenkeel::cli
