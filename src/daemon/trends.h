#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "daemon/view.h"
#include "state/journal.h"

/// The figures that the page charts. Each round adds a reading to one period of each range, and the journal
/// keeps a fixed number of periods.
namespace evenkeel::daemon {

/// Times are in seconds.
struct Range {
  std::string_view name;
  std::int64_t step = 0;
  std::int64_t periods = 0;
};

inline constexpr std::array kRanges{Range{"day", 300, 288}, Range{"week", 3600, 168},
                                    Range{"month", 14'400, 180}};

struct Series {
  /// "load" and "spread" have a resource and a pool. The others have neither.
  std::string name;
  std::string resource;
  std::string pool;
  /// One for each period, oldest first. It is a sum for moves and savings, and otherwise a mean.
  std::vector<std::optional<double>> values;
};

struct Chart {
  /// When the first period begins, in Unix seconds.
  std::int64_t start = 0;
  std::vector<Series> series;
};

/// One thread may record while others read.
class Trends {
 public:
  /// Adds the readings of a round that has made `moves`. The first call reads what the journal has.
  void record(const View& view, std::int64_t moves, std::optional<double> energy_price,
              state::Journal& journal);
  [[nodiscard]] Chart chart(const Range& range, std::int64_t now) const;

 private:
  struct Total {
    std::int64_t millionths = 0;
    std::int64_t count = 0;
  };
  using Period = std::map<std::string, Total>;

  mutable std::mutex mutex_;
  /// By step, and then by start.
  std::map<std::int64_t, std::map<std::int64_t, Period>> periods_;
  std::optional<std::string> identity_;
  /// As of the last round: its time, the energy saved until then, and the hourly price of the nodes that were
  /// off.
  std::optional<std::int64_t> last_time_;
  double last_kwh_ = 0;
  Money last_saving_ = 0;
};

/// Fills the periods before the first reading with made-up ones, for the demo. Returns how many those are.
std::size_t add_simulated_past(Chart& chart, const Range& range);

}  // namespace evenkeel::daemon
