#pragma once

#include <memory>

#include "platform/platform.h"
#include "platforms/nomad/api.h"

/// A live Nomad cluster. Its notes and its lock are in the state folder.
namespace evenkeel::nomad {

struct Wishes {
  bool measures_usage = false;
  bool balances = false;
};

[[nodiscard]] std::unique_ptr<platform::Platform> live_cluster(Access access, Wishes wishes,
                                                               const platform::Environment& environment);

}  // namespace evenkeel::nomad
