#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// What it takes to switch one machine, whether through its BMC, a user's commands or the platform's own API.
namespace evenkeel::platform {

enum class PowerCommand : std::uint8_t { kStatus, kOn, kShutDown, kCut };

struct Answer {
  /// Empty if the command was accepted.
  std::string failure;
  /// The rest is for kStatus, and unset where the driver cannot tell.
  std::optional<bool> on;
  std::optional<double> watts;
  std::string host_name;
  /// The serial numbers, UUIDs and GUIDs that the machine reports.
  std::vector<std::string> ids;
};

/// Switches one machine.
class PowerDriver {
 public:
  PowerDriver() = default;
  PowerDriver(const PowerDriver&) = delete;
  PowerDriver& operator=(const PowerDriver&) = delete;
  virtual ~PowerDriver() = default;

  /// Whether the driver supports the command at all. It sends nothing.
  [[nodiscard]] virtual bool can(PowerCommand command) const = 0;
  /// Sends the command, and does not wait for the machine to obey. It may block for a limited time, and is
  /// called on a thread of its own.
  [[nodiscard]] virtual Answer carry_out(PowerCommand command) const = 0;
  /// Whether the driver answers at once, so that it needs no thread and may be asked as often as one likes.
  [[nodiscard]] virtual bool is_instant() const { return false; }
};

}  // namespace evenkeel::platform
