#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace evenkeel::platform {

enum class PowerCommand : std::uint8_t { kStatus, kOn, kShutDown, kCut };

struct Answer {
  /// Empty if the order was taken.
  std::string failure;
  /// The rest is for kStatus, and unset where the driver cannot tell.
  std::optional<bool> on;
  std::optional<double> watts;
  std::string host_name;
  /// Serial numbers and the like.
  std::vector<std::string> ids;
};

/// Switches one machine.
class PowerDriver {
 public:
  PowerDriver() = default;
  PowerDriver(const PowerDriver&) = delete;
  PowerDriver& operator=(const PowerDriver&) = delete;
  virtual ~PowerDriver() = default;

  [[nodiscard]] virtual bool can(PowerCommand command) const = 0;
  /// Blocks for a limited time, on a thread of its own. It does not wait for the machine to obey.
  [[nodiscard]] virtual Answer carry_out(PowerCommand command) const = 0;
  /// It answers at once, so it needs no thread and may be asked as often as one likes.
  [[nodiscard]] virtual bool is_instant() const { return false; }
};

}  // namespace evenkeel::platform
