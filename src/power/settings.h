#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/names.h"

/// How a pool's machines are switched, as the configuration says. The planner never sees any of it.
namespace evenkeel::power {

using Command = std::vector<std::string>;

enum class Kind : std::uint8_t { kNone, kIpmi, kRedfish, kWakeOnLan, kFence, kProxmox, kCommand };
enum class Hook : std::uint8_t {
  kBeforeClose,
  kAfterClose,
  kBeforeOpen,
  kAfterOpen,
  kBeforeOff,
  kAfterOff,
  kBeforeOn,
  kAfterOn,
  kBeforeGrow,
  kAfterGrow
};

constexpr auto names(Kind /*tag*/) {
  return spelt("none", "ipmi", "redfish", "wake-on-lan", "fence", "proxmox", "command");
}
constexpr auto names(Hook /*tag*/) {
  return spelt("before-close", "after-close", "before-open", "after-open", "before-off", "after-off",
               "before-on", "after-on", "before-grow", "after-grow");
}

/// How one node is switched. In `address` and in every command, `{node}` stands for its name.
struct Machine {
  Kind kind = Kind::kNone;
  std::string address;
  std::string port;
  std::string user;
  std::string password;
  std::string password_file;
  std::string cipher = "3";
  /// Redfish's path of the system, where the BMC has several.
  std::string system;
  std::string authority_file;
  std::vector<std::string> fingerprints;
  bool insecure = false;
  std::string mac;
  std::string agent;
  std::map<std::string, std::string> options;
  /// Each of these replaces what the driver would do itself.
  Command start;
  Command shut_down;
  Command cut;
  Command status;
  /// If set, the BMC must report this serial number, UUID or GUID.
  std::string id;
  double idle_watts = 0;
  double off_watts = 0;
};

/// What it takes to act on a pool. Times are in seconds.
struct PoolDrivers {
  Machine machine;
  std::map<std::string, Machine> machines;
  std::map<Hook, Command> hooks;
  Command grow;
  Command remove;
  double boot_timeout = 900;
  double off_timeout = 300;
  double command_timeout = 60;
  /// Cut the power of a node that ignores its shutdown.
  bool force_off = false;

  [[nodiscard]] const Machine& machine_of(const std::string& node) const {
    const auto own = machines.find(node);
    return own == machines.end() ? machine : own->second;
  }
};

/// By the pool's name.
using DriversByPool = std::map<std::string, PoolDrivers>;

}  // namespace evenkeel::power
