#pragma once

#include <cstdint>
#include <string>

#include "model/names.h"
#include "platforms/kubernetes/descheduler/plugin_config.h"

namespace evenkeel::kubernetes {

enum class Steer : std::uint8_t { kAuto, kGate, kTaint, kCordon, kNone };

constexpr auto names(Steer /*tag*/) { return spelt("auto", "gate", "taint", "cordon", "none"); }

/// How a live cluster is acted on.
struct Settings {
  Steer steer = Steer::kAuto;
  /// Holds the Lease and the ConfigMap of cooldowns.
  std::string name_space = "kube-system";
  std::vector<std::string> prepull;
  /// In seconds.
  std::optional<std::int64_t> grace_period;
  std::optional<Descheduling> descheduling;
};

}  // namespace evenkeel::kubernetes
