#pragma once

#include <cstdint>

#include "model/names.h"

namespace evenkeel::daemon {

enum class Mode : std::uint8_t { kObserve, kAuto };
enum class Level : std::uint8_t { kDebug, kInfo, kWarning, kError };

constexpr auto names(Mode /*tag*/) { return spelt("observe", "auto"); }
constexpr auto names(Level /*tag*/) { return spelt("debug", "info", "warning", "error"); }

/// Times are in seconds.
struct Settings {
  Mode mode = Mode::kObserve;
  double interval = 60;
  double start_delay = 0;
  bool once = false;
  bool only_on_ha_master = false;
  Level log_level = Level::kInfo;
};

}  // namespace evenkeel::daemon
