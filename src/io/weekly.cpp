#include "io/weekly.h"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <sstream>

#include "base/text.h"
#include "io/time.h"

namespace evenkeel::io {
namespace {

constexpr std::int64_t kDay = 86'400;

std::optional<std::size_t> day_called(std::string_view text) {
  constexpr std::array<std::string_view, 7> kDays{"monday", "tuesday",  "wednesday", "thursday",
                                                  "friday", "saturday", "sunday"};
  const std::string word = lower_case(text);
  const auto* day = std::ranges::find_if(
      kDays, [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); });
  return day == kDays.end() ? std::nullopt : std::optional(static_cast<std::size_t>(day - kDays.begin()));
}

std::optional<std::int64_t> time_of_day(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon > 2 || text.size() != colon + 3) return std::nullopt;
  const auto hours = parse_number<unsigned>(text.substr(0, colon));
  const auto minutes = parse_number<unsigned>(text.substr(colon + 1));
  if (!hours || !minutes || *minutes > 59) return std::nullopt;
  const std::int64_t seconds = std::int64_t{*hours} * 3600 + std::int64_t{*minutes} * 60;
  return seconds <= kDay ? std::optional(seconds) : std::nullopt;
}

bool is_zone(const std::string& word) {
  cctz::time_zone zone;
  // The library would take a path too.
  return std::isalpha(static_cast<unsigned char>(word.front())) != 0 &&
         word.find_first_of(".:") == std::string::npos && cctz::load_time_zone(word, &zone);
}

}  // namespace

bool Weekly::read_days(std::string_view word) {
  if (word == "daily") days_.set();
  std::istringstream ranges{word == "daily" ? "" : std::string(word)};
  for (std::string range; std::getline(ranges, range, ',');) {
    const auto first = day_called(range.substr(0, range.find('-')));
    const auto last = day_called(range.substr(range.find('-') + 1));
    if (!first || !last) return false;
    for (std::size_t day = *first; days_.set(day), day != *last;) day = (day + 1) % days_.size();
  }
  return days_.any();
}

bool Weekly::read_hours(std::string_view word) {
  const auto from = time_of_day(word.substr(0, word.find('-')));
  const auto until = time_of_day(word.substr(word.find('-') + 1));
  if (!from || !until) return false;
  from_ = *from;
  until_ = *until > *from ? *until : *until + kDay;
  return true;
}

std::optional<Weekly> Weekly::parse(std::string_view text) {
  Weekly weekly;
  weekly.until_ = kDay;
  std::istringstream words{std::string(text)};
  std::string word;
  if (!(words >> word)) return std::nullopt;
  // The start and the end are each given once at most, and a start needs an end.
  int starts = 0;
  int ends = 0;
  const auto take_hours = [&] {
    if (ends > 0 || !weekly.read_hours(word)) return false;
    ++starts;
    ends += word.find('-') == std::string::npos ? 0 : 1;
    return true;
  };
  if (!weekly.read_days(word) && !(take_hours() && weekly.read_days("daily"))) return std::nullopt;
  std::int64_t early = 0;
  while (words >> word) {
    if (word == "for" || word == "early") {
      std::string length;
      words >> length;
      const auto seconds = parse_duration(length);
      if (!seconds || *seconds > 7 * kDay) return std::nullopt;
      if (word == "early") {
        early = std::llround(*seconds);
        continue;
      }
      weekly.until_ = weekly.from_ + std::llround(*seconds);
      ++ends;
    } else if (!take_hours()) {
      if (!weekly.zone_.empty() || !is_zone(word)) return std::nullopt;
      weekly.zone_ = word;
    }
  }
  if (starts > ends || ends > 1) return std::nullopt;
  weekly.from_ -= early;
  return weekly;
}

bool Weekly::contains(std::int64_t unix_seconds) const {
  cctz::time_zone zone = cctz::local_time_zone();
  if (!zone_.empty()) cctz::load_time_zone(zone_, &zone);
  const cctz::civil_second now =
      cctz::convert(cctz::time_point<cctz::seconds>(cctz::seconds(unix_seconds)), zone);
  // It may have begun up to a week ago, or be early for a day of the next.
  for (cctz::civil_day day = cctz::civil_day(now) - 8; day <= cctz::civil_day(now) + 7; ++day) {
    const std::int64_t since_midnight = now - cctz::civil_second(day);
    if (days_[static_cast<std::size_t>(cctz::get_weekday(day))] && since_midnight >= from_ &&
        since_midnight < until_)
      return true;
  }
  return false;
}

}  // namespace evenkeel::io
