#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Weekly schedules, for the daemon's windows and the pools' sizes. They follow the wall clock of their time
/// zone across changes to and from summer time.
namespace evenkeel::io {

/// A stretch of time that comes back every week.
class Weekly {
 public:
  static constexpr std::string_view kForms =
      R"(write it like "Mon-Fri 08:00-18:00 Europe/Berlin", "Sat,Sun", "daily 22:00-06:00" or "Monday 8:00 for 2h early 30m")";

  /// Returns nothing if the text has none of the forms above, or names no known zone. With no zone it is
  /// local time.
  [[nodiscard]] static std::optional<Weekly> parse(std::string_view text);

  [[nodiscard]] bool contains(std::int64_t unix_seconds) const;

 private:
  bool read_days(std::string_view word);
  bool read_hours(std::string_view word);

  /// The days on which it starts, from Monday.
  std::bitset<7> days_;
  /// The start and the end, in seconds on the wall clock from that day's midnight.
  std::int64_t from_ = 0;
  std::int64_t until_ = 0;
  std::string zone_;
};

}  // namespace evenkeel::io
