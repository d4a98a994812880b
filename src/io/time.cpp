#include "io/time.h"

#include <cctz/time_zone.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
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
  cctz::time_point<cctz::seconds> time;
  if (!cctz::parse("%Y-%m-%dT%H:%M:%E*SZ", std::string(text), cctz::utc_time_zone(), &time))
    return std::nullopt;
  return time.time_since_epoch().count();
}

std::string utc_time(std::int64_t unix_seconds) {
  const cctz::time_point<cctz::seconds> time{cctz::seconds(unix_seconds)};
  return cctz::format("%Y-%m-%dT%H:%M:%SZ", time, cctz::utc_time_zone());
}

}  // namespace evenkeel::io
