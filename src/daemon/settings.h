#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/weekly.h"
#include "model/names.h"

/// The options of `evenkeel run`.
namespace evenkeel::daemon {

enum class Mode : std::uint8_t { kObserve, kApprove, kAuto };
enum class Level : std::uint8_t { kDebug, kInfo, kWarning, kError };

constexpr auto names(Mode /*tag*/) { return spelt("observe", "approve", "auto"); }
constexpr auto names(Level /*tag*/) { return spelt("debug", "info", "warning", "error"); }

inline constexpr std::int64_t kUsualCooldown = 1800;
inline constexpr double kUsualInterval = 60;

/// What keeps the daemon from chasing noise. Times are in seconds.
struct Damping {
  /// The weight of each new reading in the moving average.
  double smoothing = 0.05;
  /// Balancing starts this far above the threshold, and ends at it.
  Share gap = 5 * kPoint;
  double patience = 300;
  std::int64_t moves_per_hour = 60;
};

struct Listening {
  std::string address = "127.0.0.1:9742";
  std::string token_file;
  std::string approve_token_file;
  std::string certificate_file;
  std::string key_file;
};

/// Times are in seconds.
struct Settings {
  Mode mode = Mode::kObserve;
  bool has_mode = false;
  /// Unset means a minute, or less for the demo.
  std::optional<double> interval;
  double start_delay = 0;
  bool once = false;
  Damping damping;
  /// If there are any, it acts only within them.
  std::vector<io::Weekly> windows;
  Listening listening;
  /// A receiver's address is a secret, so it comes from the configuration or from a file.
  std::string slack_url;
  std::string slack_url_file;
  std::string webhook_url;
  std::string webhook_url_file;
  /// Of a kilowatt-hour.
  std::optional<double> energy_price;
  Level log_level = Level::kInfo;
  bool logs_json = false;
};

}  // namespace evenkeel::daemon
