#pragma once

#include <string>
#include <string_view>

#include "daemon/settings.h"
#include "io/json/json_text.h"

namespace evenkeel::daemon {

/// One line on standard error for each event, in logfmt or JSON.
struct Log {
  Level least = Level::kInfo;
  bool json = false;

  void operator()(Level level, std::string_view message, const io::JsonText::Members& fields = {}) const;
};

}  // namespace evenkeel::daemon
