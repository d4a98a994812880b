#pragma once

#include <cstdint>
#include <string>

#include "model/names.h"
#include "platforms/kubernetes/descheduler/plugin_config.h"

/// The settings that shape how a live cluster is observed and acted on.
namespace evenkeel::kubernetes {

enum class Steer : std::uint8_t { kAuto, kGate, kTaint, kCordon, kNone };

constexpr auto names(Steer /*tag*/) { return spelt("auto", "gate", "taint", "cordon", "none"); }

struct Settings {
  Steer steer = Steer::kAuto;
  /// This namespace holds the Lease and the ConfigMap of cooldowns.
  std::string name_space = "kube-system";
  std::vector<std::string> prepull;
  /// The seconds that an evicted pod gets to stop. Unset leaves it its own.
  std::optional<std::int64_t> grace_period;
  std::optional<Descheduling> descheduling;
};

}  // namespace evenkeel::kubernetes
