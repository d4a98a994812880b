#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/cluster.h"

/// The record of when nodes were on and off, and the energy that was saved by it.
namespace evenkeel {

/// A node entered a state, at a time in Unix seconds.
struct PowerChange {
  std::string cluster;
  std::string pool;
  std::string node;
  std::int64_t time = 0;
  Power power = Power::kOn;
  /// What it draws when off, for kOff. Otherwise what it draws when idle. It is zero if unknown.
  double watts = 0;
  bool measured = false;
};

/// One line of `power status`.
struct PowerStatus {
  std::string node;
  std::string pool;
  Power power = Power::kOn;
  bool open = false;
  bool disabled = false;
  std::optional<bool> driver_says_on;
  std::optional<double> watts;
  std::int64_t idle = 0;
  std::string note;
};

struct NodeEnergy {
  std::string cluster;
  std::string node;
  /// The hours in each state, indexed by Power.
  std::array<double, 5> hours{};
  std::int64_t boots = 0;
  /// The saving is against a node that idled for as long as this one was off.
  double saved_kwh = 0;
  /// This is "measured", "configured", "both" or "unknown".
  std::string watts_from = "unknown";
};

/// Each node's account, from its first change until `now`. `changes` is in order of time.
[[nodiscard]] std::vector<NodeEnergy> energy_accounts(const std::vector<PowerChange>& changes,
                                                      std::int64_t now);

}  // namespace evenkeel
