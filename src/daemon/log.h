#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "daemon/settings.h"

/// The daemon's log: one line on standard error for each event, in logfmt or JSON.
namespace evenkeel::daemon {

/// It holds only settings, so each thread may have a copy.
struct Log {
  using Fields = std::vector<std::pair<std::string_view, std::variant<std::int64_t, std::string_view>>>;

  Level least = Level::kInfo;
  bool json = false;

  /// Writes the event unless its level is below `least`. A failure to write is ignored.
  void operator()(Level level, std::string_view message, const Fields& fields = {}) const;
};

}  // namespace evenkeel::daemon
