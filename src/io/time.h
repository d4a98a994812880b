#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Durations and points in time, as people and APIs write them. A parser returns nothing for text of any
/// other form.
namespace evenkeel::io {

/// The seconds in a duration such as `90s`, `1h30m` or `2 d`.
[[nodiscard]] std::optional<double> parse_duration(std::string_view text);

/// The Unix seconds of a UTC time such as `2026-01-05T08:00:00Z`. A fraction of a second is dropped.
[[nodiscard]] std::optional<std::int64_t> parse_utc_time(std::string_view text);

/// Writes Unix seconds in that form.
[[nodiscard]] std::string utc_time(std::int64_t unix_seconds);

}  // namespace evenkeel::io
