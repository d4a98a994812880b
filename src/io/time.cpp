#include "io/time.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <string>

namespace evenkeel::io {

std::optional<double> parse_duration(std::string_view text) {
  // A unit comes before those that are its prefix.
  constexpr std::array<std::pair<std::string_view, double>, 9> kUnits{{{"ns", 1e-9},
                                                                       {"us", 1e-6},
                                                                       {"µs", 1e-6},
                                                                       {"ms", 1e-3},
                                                                       {"s", 1},
                                                                       {"min", 60},
                                                                       {"m", 60},
                                                                       {"h", 3600},
                                                                       {"d", 86'400}}};
  if (text.empty()) return std::nullopt;
  const auto skip_blanks = [&] { text.remove_prefix(std::min(text.size(), text.find_first_not_of(' '))); };
  double seconds = 0;
  while (!text.empty()) {
    double count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count, std::chars_format::fixed);
    if (error != std::errc{} || count < 0 || !std::isfinite(count)) return std::nullopt;
    text = {end, text.end()};
    skip_blanks();
    const auto* unit = std::ranges::find_if(kUnits, [&](const auto& u) { return text.starts_with(u.first); });
    if (unit == kUnits.end()) return std::nullopt;
    text.remove_prefix(unit->first.size());
    skip_blanks();
    seconds += count * unit->second;
  }
  constexpr double kLongest = 1e12;
  return seconds <= kLongest ? std::optional(seconds) : std::nullopt;
}

std::optional<std::int64_t> parse_utc_time(std::string_view text) {
  std::tm fields{};
  const std::string copy(text);
  if (!text.ends_with('Z') || strptime(copy.c_str(), "%Y-%m-%dT%H:%M:%S", &fields) == nullptr) {
    return std::nullopt;
  }
  return timegm(&fields);
}

std::string utc_time(std::int64_t unix_seconds) {
  const std::time_t time = unix_seconds;
  std::tm fields{};
  if (gmtime_r(&time, &fields) == nullptr) return "an impossible time";
  std::array<char, 40> text{};
  const std::size_t length = std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &fields);
  return {text.data(), length};
}

}  // namespace evenkeel::io
